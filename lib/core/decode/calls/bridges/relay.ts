import { type Address, type Hex, zeroAddress } from 'viem'
import type { CallContext, CallInput } from '../../decoder.ts'
import { recipient } from '../../effects.ts'
import { isKnownAs, type KnownContract, onChains } from '../../known-contract.ts'
import { innerSwap } from '../aggregators/inner-swap.ts'
import { layout, mainChains, rawRoute, routesAt } from '../trade/route.ts'
import { handler, type Spend, spend, spendValue, type Trade } from '../trade/trade.ts'

// A deposit with Relay holds only the id of an order. Its recipient, chain and price are on Relay's server.

const receiver: KnownContract = {
  name: 'Relay Receiver',
  at: onChains(mainChains, '0xa5F565650890fBA1824Ee0F21EbBbF660a179934'),
}

const depositoryContract: KnownContract = {
  name: 'Relay Depository',
  at: onChains(mainChains, '0x4cD00E387622C35bDDB9b4c962C136462338BC31'),
}

const routerContract: KnownContract = {
  name: 'Relay Router',
  at: onChains(
    mainChains,
    '0x0729E2a4716d9f7dD17858d5d504426D228697f7',
    '0xb92fe925DC43a0ECdE6c8b1a2709c170Ec4fFf4f',
    '0xF5042e6ffaC5a625D4E7848e0b01373D8eB9e222',
  ),
}

const approvalProxy = routesAt('Relay', {
  name: 'Relay Approval Proxy',
  at: onChains(
    mainChains,
    '0x5567954cD026CEbFE486062cb75848e0f1c12E58',
    '0xCcC88a9d1B4ED6b0EABA998850414b24f1c315bE',
    '0xBBbfD134E9b44BfB5123898BA36b01dE7ab93d98',
  ),
})
const [depository, router] = [routesAt('Relay', depositoryContract), routesAt('Relay', routerContract)]

const deposit = (paid: Spend, depositor?: Address): Trade => ({ spends: [paid], delivery: { refundTo: depositor } })

const sweeps = 'address[] tokens, address[] to, uint256[] amounts'

/** The router's own functions, by which its list of calls pays out what is left. Each also has a form with metadata. */
const payouts: ((data: Hex, context: CallContext) => { to: Address | readonly Address[] } | undefined)[] = [
  layout(`cleanupErc20s(${sweeps})`),
  layout(`cleanupErc20s(${sweeps}, bytes metadata)`),
  layout('cleanupNative(uint256 amount, address to)'),
  layout('cleanupNative(uint256 amount, address to, bytes metadata)'),
]

type Batch = {
  tokens?: readonly Address[]
  amounts?: readonly bigint[]
  calls: readonly { target: Address; callData: Hex }[]
  refundTo: Address
  nftTo: Address
}

/** The router makes any calls at all and checks nothing, so the last swap's minimum is only a hint. */
async function batch(
  { tokens = [], amounts = [], calls, refundTo, nftTo }: Batch,
  call: CallInput,
  context: CallContext,
): Promise<Trade> {
  const isAt = (contracts: KnownContract[], address: Address) => isKnownAs(contracts, context.library?.chainId, address)
  const spends = [spendValue(call), ...tokens.map((token, index) => spend(token, amounts[index] ?? 0n))]
  const own = calls.filter(({ target }) => isAt([routerContract], target))
  const paid = own.flatMap(({ callData }) => payouts.flatMap((read) => read(callData, context)?.to ?? []))
  const others = calls.filter(({ target }) => !tokens.includes(target) && !isAt([routerContract], target))
  const parties = [
    ...[...paid, refundTo, nftTo].filter((to) => to !== zeroAddress && !isAt([routerContract], to)).map(recipient),
    ...others.map(({ target }) => handler(target)),
  ]
  if (others.some(({ target }) => isAt([depositoryContract, receiver], target)))
    return { spends, parties, delivery: {} }
  const last = others.at(-1)
  const swap = last && (await innerSwap({ target: last.target, calldata: last.callData }, call, context))
  return { spends, parties, proceeds: swap?.proceeds, isOpen: true }
}

const calls = '(address target, bool mayFail, uint256 value, bytes callData)[] calls, address refundTo, address nftTo'

export const relay = [
  // The receiver passes its value to Relay's solver, and only logs its calldata.
  rawRoute('Relay', receiver, '0x', (_, call) => deposit(spendValue(call))),
  depository('depositNative(address depositor, bytes32 orderId)', ({ depositor }, call) =>
    deposit(spendValue(call), depositor),
  ),
  depository('depositErc20(address depositor, address token, uint256 amount, bytes32 orderId)', (args) =>
    deposit(spend(args.token, args.amount, 'route'), args.depositor),
  ),
  ...(['', ', bytes metadata'] as const).flatMap((metadata) => [
    router(`multicall(${calls}${metadata})`, batch),
    approvalProxy(`transferAndMulticall(address[] tokens, uint256[] amounts, ${calls}${metadata})`, batch),
  ]),
]
