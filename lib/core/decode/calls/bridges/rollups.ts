import { type Address, type Hex, size, zeroAddress } from 'viem'
import { chainNames, chainWithId } from '../../chain-names.ts'
import type { CallContext, CallInput } from '../../decoder.ts'
import { field } from '../../fields.ts'
import { type KnownContract, onChains } from '../../known-contract.ts'
import { opaque } from '../../reading.ts'
import { routesAt } from '../trade/route.ts'
import { type Delivery, type Holder, spend, spendValue, type Trade } from '../trade/trade.ts'

// The bridges that chains run themselves, from Ethereum and back to it.

/** Each OP Stack chain's standard bridge and portal on Ethereum. */
export const opStackChains: [chainId: number, bridge: Address, portal: Address][] = [
  [10, '0x99C9fc46f92E8a1c0deC1b1747d010903E884bE1', '0xbEb5Fc579115071764c7423A4f12eDde41f106Ed'],
  [130, '0x81014F44b0a345033bB2b3B21C7a1A308B35fEeA', '0x0bd48f6B86a26D3a217d0Fa6FfE2B491B956A7a2'],
  [480, '0x470458C91978D2d929704489Ad730DC3E3001113', '0xd5ec14a83B7d95BE1E2Ac12523e2dEE12Cbeea6C'],
  [1135, '0x2658723Bf70c7667De6B25F99fcce13A16D25d08', '0x26dB93F8b8b4f7016240af62F7730979d353f9A7'],
  [1868, '0xeb9bf100225c214Efc3E7C651ebbaDcF85177607', '0x88e529A6ccd302c948689Cd5156C83D4614FAE92'],
  [4326, '0x0CA3A2FBC3D770b578223FBB6b062fa875a2eE75', '0x7f82f57F0Dd546519324392e408b01fcC7D709e8'],
  [8453, '0x3154Cf16ccdb4C6d922629664174b904d80F2C35', '0x49048044D57e1C92A77f79988d21Fa8fAF74E97e'],
  [34443, '0x735aDBbE72226BD52e818E7181953f42E3b0FF21', '0x8B34b14c7c7123459Cf3076b8Cb929BE097d0C07'],
  [57073, '0x88FF1e5b602916615391F55854588EFcBB7663f0', '0x5d66C1782664115999C47c9fA5cd031f495D3e4F'],
  [7777777, '0x3e2Ea9B92B7E48A52296fD261dc26fd995284631', '0x1a0ad011913A150f69f6A19DF447A0CfD9551054'],
]

const onEthereum = (name: string, address: Address): KnownContract => ({ name, at: { 1: [address] } })
const l1Bridges = opStackChains.map(([id, bridge]) => onEthereum(`${chainNames[id]} Bridge`, bridge))
const l2Bridge = { name: 'OP Stack Bridge', at: onChains([10, 8453], '0x4200000000000000000000000000000000000010') }

const opStack = (...contracts: KnownContract[]) => routesAt('OP Stack', ...contracts)
const [deposits, withdrawals, eitherWay] = [opStack(...l1Bridges), opStack(l2Bridge), opStack(...l1Bridges, l2Bridge)]
const portal = opStack(...opStackChains.map(([id, , address]) => onEthereum(`${chainNames[id]} Portal`, address)))

/** A transfer without a token is of the call's value, and one without a recipient goes to the sender. */
type Transfer = { token?: Address; amount?: bigint; to?: Address }

function transferTo(chainId: number, more: Delivery = {}, heldBy: Holder = 'contract') {
  return ({ token, amount = 0n, to }: Transfer, call: CallInput): Trade => ({
    spends: [token ? spend(token, amount, heldBy) : spendValue(call)],
    delivery: { chain: chainWithId(chainId), to: to ?? call.account ?? { text: 'The sender' }, ...more },
  })
}

/** How the bridge's older functions write ether. */
const legacyEther = '0xDeadDeAddeAddEAddeadDEaDDEAdDeaDDeAD0000'

function overOpStack(args: Transfer & { remoteToken?: Address; gasLimit: number | bigint }, call: CallInput): Trade {
  const { token, remoteToken, amount = 0n } = args
  const [chainId = 1] = opStackChains.find((chain) => chain.includes(call.target)) ?? []
  const due = remoteToken && { token: remoteToken, amount }
  return transferTo(chainId, { due })({ ...args, token: token === legacyEther ? zeroAddress : token }, call)
}

/** Whom a chain credits with a deposit that names nobody. A sender with code is credited under an alias of its address. */
async function senderThere({ account }: CallInput, context: CallContext): Promise<Delivery> {
  const isAliased = account && (await context.tokenFacts(account)).hasCode
  return {
    to: isAliased
      ? { text: "An alias of the sender's address, if the sender has code" }
      : (account ?? { text: 'The sender' }),
  }
}

/** The portal credits the whole value to the sender, who then pays `amount` of it to the recipient. */
async function overPortal(
  args: { to: Address; amount: bigint; gasLimit: bigint },
  call: CallInput,
  context: CallContext,
): Promise<Trade> {
  const trade = overOpStack(args, call)
  if (args.amount === call.value) return trade
  const sender = await senderThere(call, context)
  if (args.amount === 0n || sender.to === args.to) return { ...trade, delivery: { ...trade.delivery, ...sender } }
  const terms = [
    field.amount('The recipient gets', 'native', args.amount),
    field.amount('Stays with the sender there', 'native', call.value - args.amount),
  ]
  // What stays with an alias is out of the account's own reach.
  const bridged = sender.to === call.account ? undefined : ({ asset: 'native', amount: args.amount } as const)
  return { ...trade, terms, delivery: { ...trade.delivery, bridged } }
}

const note = 'uint32 gasLimit, bytes note'
const tokens = 'address token, address remoteToken'

const opStackRoutes = [
  ...(
    [
      ['deposit', deposits],
      ['bridge', eitherWay],
    ] as const
  ).flatMap(([verb, route]) => [
    route(`${verb}ETH(${note})`, overOpStack),
    route(`${verb}ETHTo(address to, ${note})`, overOpStack),
    route(`${verb}ERC20(${tokens}, uint256 amount, ${note})`, overOpStack),
    route(`${verb}ERC20To(${tokens}, address to, uint256 amount, ${note})`, overOpStack),
  ]),
  withdrawals(`withdraw(address token, uint256 amount, ${note})`, overOpStack),
  withdrawals(`withdrawTo(address token, address to, uint256 amount, ${note})`, overOpStack),
  portal(
    'depositTransaction(address to, uint256 amount, uint64 gasLimit, bool isCreation, bytes data)',
    (args, call, context) => {
      if (args.data === '0x' && !args.isCreation && args.amount <= call.value) return overPortal(args, call, context)
      throw opaque(
        'This deposit would act as your account on another chain, where Countersign cannot simulate it. Send that transaction on the other chain itself.',
      )
    },
  ),
]

const arbitrum = (name: string, chainId: number, address: Address) =>
  routesAt('Arbitrum', { name: `Arbitrum ${name}`, at: { [chainId]: [address] } })
const l1Gateway = arbitrum('Gateway Router', 1, '0x72Ce9c846789fdB6fC1f34aC4AD25Dd9ef7031ef')
const l2Gateway = arbitrum('Gateway Router', 42161, '0x5288c571Fd7aD117beA99bF60FE0846C4E84F933')
const ticket = 'address to, uint256 amount, uint256 maxGas, uint256 gasPrice, bytes data'

/** The router passes a transfer to the token's gateway, which the token's makers may have written. */
const arbitrumRoutes = [
  arbitrum(
    'Inbox',
    1,
    '0x4Dbd4fc535Ac27206064B68FfCf827b0A60BAB3f',
  )('depositEth()', async (_, call, context) => transferTo(42161, await senderThere(call, context))({}, call)),
  l1Gateway(`outboundTransfer(address token, ${ticket})`, transferTo(42161, {}, 'route')),
  l1Gateway(`outboundTransferCustomRefund(address token, address refundTo, ${ticket})`, (args, call) =>
    transferTo(42161, { refundTo: args.refundTo }, 'route')(args, call),
  ),
  // The token is named by its address on Ethereum.
  l2Gateway(
    'outboundTransfer(address remoteToken, address to, uint256 amount, bytes data)',
    ({ remoteToken, to, amount }) => ({
      spends: [{ amount, heldBy: 'loose' }],
      delivery: { chain: chainWithId(1), to, due: { token: remoteToken, amount } },
    }),
  ),
  arbitrum('System', 42161, '0x0000000000000000000000000000000000000064')('withdrawEth(address to)', transferTo(1)),
]

const polygon = routesAt('Polygon', onEthereum('Polygon Bridge', '0xA0c68C638235ee32657e8f720a23ceC1bFc77C77'))

/** The data is an amount for an ERC-20 token, and says which items for any other. */
async function depositOnPolygon(
  { to, token, data }: { to: Address; token: Address; data: Hex },
  call: CallInput,
  context: CallContext,
) {
  const { standard } = await context.tokenFacts(token)
  const trade = transferTo(137, {}, 'route')({ to, token, amount: size(data) === 32 ? BigInt(data) : 0n }, call)
  return size(data) === 32 && ['erc20', 'unchecked'].includes(standard) ? trade : { ...trade, spends: [] }
}

const linea = routesAt('Linea', onEthereum('Linea Bridge', '0xd19d4B5d358258f05D7B411E21A1460D11B0876F'))
const scroll = routesAt('Scroll', onEthereum('Scroll Messenger', '0x6774Bcbd5ceCeF1336b5300fb5186a12DDD8b367'))

export const rollups = [
  ...opStackRoutes,
  ...arbitrumRoutes,
  polygon('depositEtherFor(address to)', transferTo(137)),
  polygon('depositFor(address to, address token, bytes data)', depositOnPolygon),
  linea('sendMessage(address to, uint256 fee, bytes message)', ({ to, fee, message }, call) => ({
    ...transferTo(59144, { runsCall: message !== '0x', bridged: { asset: 'native', amount: call.value }, fee })(
      { to },
      call,
    ),
    fees: [{ asset: 'native', amount: fee }],
  })),
  scroll('sendMessage(address to, uint256 amount, bytes message, uint256 gasLimit)', ({ to, amount, message }, call) =>
    transferTo(534352, { runsCall: message !== '0x', bridged: { asset: 'native', amount } })({ to }, call),
  ),
]
