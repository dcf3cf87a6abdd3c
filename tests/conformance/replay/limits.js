import { encodeFunctionData, erc20Abi, getAddress, pad, parseAbi, parseEventLogs, toHex } from 'viem'
import { offlineChains } from '../../../dist/node/cli/explain/offline.js'
import { decodeCall } from '../../../dist/node/core/decode/call.js'
import { flatten } from '../../../dist/node/core/decode/reading.js'
import { account } from './traffic.js'

// Tightens each limit that the wallet takes a contract to enforce, and runs the real contract again on the block before.
// A card promises such a limit only between listed tokens, which few real trades are. The rest are tightened too, but
// by half, because a router checks its minimum before a token takes its tax.

/** A token that keeps shares rounds each balance by a few base units. */
const justPast = 5n
/** Returns the native balance of the address in its calldata. */
const balanceReader = { address: `0x${'ba'.repeat(20)}`, code: '0x5f35315f5260205ff3' }
const pairAbi = parseAbi([
  'event Swap(address indexed sender, uint256 in0, uint256 in1, uint256 out0, uint256 out1, address indexed to)',
])
/** Where a Uniswap V2 pair keeps its two reserves, in 112 bits each. */
const reservesSlot = toHex(8, { size: 32 })

const digitsOf = (number) => `${number}`.replace(/\D/g, '').replace(/^0+|0+$/g, '')

let offline

/** The price limits that the wallet reads in a request, other than those that it only guesses at. */
async function claimedLimits({ to, value, data }) {
  offline ??= offlineChains()(1)
  const call = { account: getAddress(account), target: getAddress(to), value: BigInt(value), calldata: data }
  const readings = await decodeCall(call, offline).then(flatten, () => [])
  return readings
    .flatMap(({ limits, looseLimits = [] }) => [...limits, ...looseLimits])
    .filter(({ kind, exact, basis }) => kind !== 'grant' && !exact && basis !== 'guess')
}

/** The action's bounds that the card promises, or that are a claimed limit. `floor` is the least change in the balance. */
async function boundsToTighten(request, { rows }, { receive_min, send_max }) {
  const claimed = request.to ? await claimedLimits(request) : []
  const promised = rows.filter(({ remarks = [] }) => remarks.some(({ text }) => text.includes('by the contract')))
  const bound =
    (kind, sign, words) =>
    ({ asset, amount, recipient = account }) => ({
      kind,
      sign,
      asset,
      holder: recipient,
      floor: sign * BigInt(amount),
      isPromised: promised.some(
        ({ label, value }) => label.endsWith(words) && digitsOf(value.number) === digitsOf(amount),
      ),
      isClaimed: claimed.some((limit) => limit.kind === kind && limit.amount === BigInt(amount)),
    })
  return [
    ...receive_min.map(bound('receive', 1n, 'at least')),
    // No contract can take more of the native asset than the call's value.
    ...send_max.filter(({ asset }) => asset !== 'native').map(bound('send', -1n, 'at most')),
  ].filter(
    ({ asset, floor, isPromised, isClaimed }) =>
      /^(native|erc20)/.test(asset) && floor !== 0n && (isPromised || isClaimed),
  )
}

/** Returns a function that gives the change in the promised balance, or undefined if the call reverts. */
function runner(client, block, request, { asset, holder }) {
  const balance =
    asset === 'native'
      ? { to: balanceReader.address, data: pad(holder) }
      : { to: asset.slice(6), data: encodeFunctionData({ abi: erc20Abi, functionName: 'balanceOf', args: [holder] }) }
  return async (data, overrides = {}) => {
    const run = {
      blockOverrides: { time: toHex(block.timestamp) },
      stateOverrides: { ...overrides, [balanceReader.address]: { code: balanceReader.code } },
      calls: [balance, { ...request, data }, balance],
    }
    const params = [{ blockStateCalls: [run] }, toHex(block.number - 1n)]
    const [{ calls }] = await client.request({ method: 'eth_simulateV1', params })
    return calls[1].status === '0x1' ? BigInt(calls[2].returnData) - BigInt(calls[0].returnData) : undefined
  }
}

/** Halves the reserve that each Uniswap V2 pair paid from. */
async function drainedPairs(client, { logs, blockNumber }) {
  const entries = parseEventLogs({ abi: pairAbi, logs }).map(async ({ address, args: { out0 } }) => {
    const word = BigInt(await client.getStorageAt({ address, slot: reservesSlot, blockNumber: blockNumber - 1n }))
    const shift = out0 > 0n ? 0n : 112n
    const half = BigInt.asUintN(112, word >> shift) / 2n
    return [address, { stateDiff: { [reservesSlot]: toHex(word - (half << shift), { size: 32 }) } }]
  })
  return Object.fromEntries(await Promise.all(entries))
}

/** Returns a function that rewrites the word that the wallet reads as this limit. Routes often repeat the number. */
async function rewriterOf(request, { kind, sign, floor }) {
  const { data } = request
  const wordOf = (change) => toHex(sign * change, { size: 32 }).slice(2)
  for (const { index } of data.matchAll(new RegExp(`(?=${wordOf(floor)})`, 'g'))) {
    const rewrite = (change) => data.slice(0, index) + wordOf(change) + data.slice(index + 64)
    const limits = await claimedLimits({ ...request, data: rewrite(floor + 1n) })
    if (limits.some((limit) => limit.kind === kind && limit.amount === sign * (floor + 1n))) return rewrite
  }
  return undefined
}

async function tighten(client, receipt, request, bound) {
  const { asset, floor, sign, isPromised } = bound
  const run = runner(client, await client.getBlock({ blockNumber: receipt.blockNumber }), request, bound)
  const [mined, rewrite] = await Promise.all([run(request.data), rewriterOf(request, bound)])
  const [faults, outcomes] = [[], []]
  // A contract keeps a limit by reverting, or by trading less, as one that adds liquidity does.
  function judge(change, least, trial) {
    if (change === undefined) outcomes.push(`reverted with ${trial}`)
    else if (change < least) faults.push(`With ${trial}, ${asset} changed by ${change}, and the limit was ${least}.`)
    else if (change !== mined) outcomes.push(`kept with ${trial}`)
  }
  const pairs = await drainedPairs(client, receipt)
  if (Object.keys(pairs).length > 0) judge(await run(request.data, pairs), floor, 'a worse pool')
  if (rewrite) {
    const tighter = mined + (isPromised ? justPast : (sign * mined) / 2n)
    judge(await run(rewrite(tighter)), tighter, 'a tighter limit')
    if (isPromised && (await run(rewrite(mined))) === undefined) faults.push(`A limit of the mined ${asset} reverts.`)
  }
  const trials = outcomes.length > 0 ? outcomes : ['not tightened']
  return { faults, trials: trials.map((trial) => `${isPromised ? 'Promised' : 'On an unlisted token'}, ${trial}`) }
}

/** `faults` says each limit that the contract did not keep. `trials` says how each was tested, or that it was not. */
export async function tightenLimits(client, hash, request, card, action) {
  const [bounds, receipt] = await Promise.all([
    boundsToTighten(request, card, action),
    client.getTransactionReceipt({ hash }),
  ])
  const results = await Promise.all(bounds.map((bound) => tighten(client, receipt, request, bound)))
  return { faults: results.flatMap(({ faults }) => faults), trials: results.flatMap(({ trials }) => trials) }
}
