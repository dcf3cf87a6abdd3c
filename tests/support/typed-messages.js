import { zeroAddress } from 'viem'
import { struct } from './actions.js'

// Typed data in the types and domains of the makers' SDKs, with made-up values.

export const never = 4_000_000_000
export const permit2 = '0x000000000022D473030F116dDEE9F6B43aC78BA3'

/** The first of `structs` is the primary type. */
export function typedData(domain, structs, message) {
  const types = Object.fromEntries(Object.entries(structs).map(([name, members]) => [name, struct(members)]))
  return { domain, types, primaryType: Object.keys(structs)[0], message }
}

export const onSnapshot = (structs, message, domain) =>
  typedData({ name: 'snapshot', version: '0.1.4', ...domain }, structs, { timestamp: 1_750_000_000, ...message })

export const snapshotVote = (from, more, { proposal = 'string', choice = 'uint32', domain } = {}) =>
  onSnapshot(
    {
      Vote: `string from,string space,uint64 timestamp,${proposal} proposal,${choice} choice,string reason,string app,string metadata`,
    },
    {
      from,
      space: 'gardeners.eth',
      proposal: `0x${'5c1e'.repeat(16)}`,
      choice: 2,
      reason: '',
      app: '',
      metadata: '{}',
      ...more,
    },
    domain,
  )

export const onHyperliquid = (name, members, message, chainId = 42161) =>
  typedData(
    { name: 'HyperliquidSignTransaction', version: '1', chainId, verifyingContract: zeroAddress },
    { [`HyperliquidTransaction:${name}`]: `string hyperliquidChain,${members}` },
    { hyperliquidChain: 'Mainnet', ...message },
  )

export const tradingAction = typedData(
  { name: 'Exchange', version: '1', chainId: 1337, verifyingContract: zeroAddress },
  { Agent: 'string source,bytes32 connectionId' },
  { source: 'a', connectionId: `0x${'7e'.repeat(32)}` },
)

const DutchOutput = 'address token,uint256 startAmount,uint256 endAmount,address recipient'
const decaying = ({ least, ...output }) => ({ ...output, startAmount: least * 2n, endAmount: least })
const curve = { relativeBlocks: 4, relativeAmounts: [1] }

/** Each kind of UniswapX order: a chain with its reactor, its structs, and its own members for an input and outputs. */
export const uniswapXKinds = {
  ExclusiveDutchOrder: {
    chainId: 1,
    reactor: '0x6000da47483062A0D734Ba3dc7576Ce6A0B645C4',
    members:
      'uint256 decayStartTime,uint256 decayEndTime,address exclusiveFiller,uint256 exclusivityOverrideBps,address inputToken,uint256 inputStartAmount,uint256 inputEndAmount,DutchOutput[] outputs',
    held: { DutchOutput },
    values: ({ token, amount }, outputs) => ({
      ...{ decayStartTime: 1, decayEndTime: 2, exclusiveFiller: zeroAddress, exclusivityOverrideBps: 0 },
      ...{ inputToken: token, inputStartAmount: amount, inputEndAmount: amount, outputs: outputs.map(decaying) },
    }),
  },
  V2DutchOrder: {
    chainId: 1,
    reactor: '0x00000011F84B9aa48e5f8aA8B9897600006289Be',
    members:
      'address cosigner,address baseInputToken,uint256 baseInputStartAmount,uint256 baseInputEndAmount,DutchOutput[] baseOutputs',
    held: { DutchOutput },
    values: ({ token, amount }, outputs) => ({
      ...{ cosigner: zeroAddress, baseInputToken: token, baseInputStartAmount: amount, baseInputEndAmount: amount },
      baseOutputs: outputs.map(decaying),
    }),
  },
  V3DutchOrder: {
    chainId: 42161,
    reactor: '0xB274d5F4b833b61B340b654d600A864fB604a87c',
    members: 'address cosigner,uint256 startingBaseFee,V3DutchInput baseInput,V3DutchOutput[] baseOutputs',
    held: {
      V3DutchInput:
        'address token,uint256 startAmount,NonlinearDutchDecay curve,uint256 maxAmount,uint256 adjustmentPerGweiBaseFee',
      V3DutchOutput:
        'address token,uint256 startAmount,NonlinearDutchDecay curve,address recipient,uint256 minAmount,uint256 adjustmentPerGweiBaseFee',
      NonlinearDutchDecay: 'uint256 relativeBlocks,int256[] relativeAmounts',
    },
    values: ({ token, amount }, outputs) => ({
      ...{ cosigner: zeroAddress, startingBaseFee: 1 },
      baseInput: { token, startAmount: 1, curve, maxAmount: amount, adjustmentPerGweiBaseFee: 0 },
      baseOutputs: outputs.map(({ least, ...output }) => ({
        ...{ ...output, startAmount: least * 2n, curve, minAmount: least, adjustmentPerGweiBaseFee: 0 },
      })),
    }),
  },
  PriorityOrder: {
    chainId: 8453,
    reactor: '0x000000001Ec5656dcdB24D90DFa42742738De729',
    members:
      'address cosigner,uint256 auctionStartBlock,uint256 baselinePriorityFeeWei,PriorityInput input,PriorityOutput[] outputs',
    held: {
      PriorityInput: 'address token,uint256 amount,uint256 mpsPerPriorityFeeWei',
      PriorityOutput: 'address token,uint256 amount,uint256 mpsPerPriorityFeeWei,address recipient',
    },
    values: (input, outputs) => ({
      ...{ cosigner: zeroAddress, auctionStartBlock: 1, baselinePriorityFeeWei: 0 },
      input: { ...input, mpsPerPriorityFeeWei: 0 },
      outputs: outputs.map(({ least, ...output }) => ({ ...output, amount: least, mpsPerPriorityFeeWei: 1 })),
    }),
  },
}

/** `input` is `{ token, amount }`, and each output `{ token, least, recipient }`. `more` may replace the chain or the reactor. */
export function uniswapXOrder(kind, swapper, input, outputs, more) {
  const { chainId, reactor, members, held, values, deadline = never } = { ...uniswapXKinds[kind], ...more }
  const validation = { additionalValidationContract: zeroAddress, additionalValidationData: '0x' }
  const witness = { info: { reactor, swapper, nonce: 7, deadline, ...validation }, ...values(input, outputs) }
  return typedData(
    { name: 'Permit2', chainId, verifyingContract: permit2 },
    {
      PermitWitnessTransferFrom: `TokenPermissions permitted,address spender,uint256 nonce,uint256 deadline,${kind} witness`,
      TokenPermissions: 'address token,uint256 amount',
      [kind]: `OrderInfo info,${members}`,
      OrderInfo:
        'address reactor,address swapper,uint256 nonce,uint256 deadline,address additionalValidationContract,bytes additionalValidationData',
      ...held,
    },
    { permitted: input, spender: reactor, nonce: 7, deadline, witness },
  )
}

/** A type that nothing reads, with bytes in it, in a domain that names no contract. */
export const guestbookEntry = (domain, members = 'string text,bytes32 picture') =>
  typedData(
    { name: 'Guestbook', version: '1', ...domain },
    { Entry: members },
    { text: 'Hello', picture: `0x${'3d'.repeat(32)}` },
  )
