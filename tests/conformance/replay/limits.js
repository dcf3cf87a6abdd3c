import { encodeFunctionData, erc20Abi, getAddress, pad, parseAbi, parseEventLogs, toHex } from 'viem'
import { offlineChains } from '../../../lib/cli/explain/offline.ts'
import { decodeCall } from '../../../lib/core/decode/call.ts'
import { flatten } from '../../../lib/core/decode/reading.ts'
import { account } from './traffic.js'

// Tightens each limit that a card says the contract enforces, and runs the real contract again on the block before.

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

/** The action's bounds that the card words as "at least" or "at most", and promises. `floor` is the least change. */
function promisesOf({ rows }, { receive_min, send_max }) {
  const promised = rows.filter(({ remarks = [] }) => remarks.some(({ text }) => text.includes('by the contract')))
  const isPromised = (words) => (bound) =>
    promised.some(({ label, value }) => label.endsWith(words) && digitsOf(value.number) === digitsOf(bound.amount))
  const promise = (kind, sign) => (bound) => {
    const holder = bound.recipient ?? account
    return { kind, sign, asset: bound.asset, holder, floor: sign * BigInt(bound.amount) }
  }
  return [
    ...receive_min.filter(isPromised('at least')).map(promise('receive', 1n)),
    // No contract can take more of the native asset than the call's value.
    ...send_max.filter((bound) => bound.asset !== 'native' && isPromised('at most')(bound)).map(promise('send', -1n)),
  ].filter(({ asset }) => /^(native|erc20)/.test(asset))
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

let offline

/** Returns a function that rewrites the word that the wallet reads as this limit. Routes often repeat the number. */
async function rewriterOf({ to, value, data }, { kind, sign, floor }) {
  offline ??= offlineChains()(1)
  const wordOf = (change) => toHex(sign * change, { size: 32 }).slice(2)
  for (const { index } of data.matchAll(new RegExp(`(?=${wordOf(floor)})`, 'g'))) {
    const rewrite = (change) => data.slice(0, index) + wordOf(change) + data.slice(index + 64)
    const call = { account: getAddress(account), target: getAddress(to), value: BigInt(value) }
    const reading = await decodeCall({ ...call, calldata: rewrite(floor + 1n) }, offline).catch(() => undefined)
    const limits = (reading ? flatten(reading) : []).flatMap(({ limits, looseLimits = [] }) => [
      ...limits,
      ...looseLimits,
    ])
    if (limits.some((limit) => limit.kind === kind && limit.amount === sign * (floor + 1n))) return rewrite
  }
  return undefined
}

/** `faults` says each promise that the contract did not keep. `trials` says how each was tested, or that it was not. */
export async function tightenLimits(client, hash, request, card, action) {
  const [faults, trials] = [[], []]
  for (const promise of promisesOf(card, action)) {
    const { asset, floor } = promise
    const receipt = await client.getTransactionReceipt({ hash })
    const run = runner(client, await client.getBlock({ blockNumber: receipt.blockNumber }), request, promise)
    const [mined, pairs, rewrite] = await Promise.all([
      run(request.data),
      drainedPairs(client, receipt),
      rewriterOf(request, promise),
    ])
    const tried = []
    // A contract keeps a limit by reverting, or by trading less, as one that adds liquidity does.
    const judge = (change, least, trial) => {
      if (change === undefined) tried.push(`Reverted with ${trial}`)
      else if (change < least) faults.push(`With ${trial}, ${asset} changed by ${change}, and the limit was ${least}.`)
      else if (change !== mined) tried.push(`Kept to it with ${trial}`)
    }
    if (Object.keys(pairs).length > 0) judge(await run(request.data, pairs), floor, 'a worse pool')
    if (rewrite) {
      if ((await run(rewrite(mined))) === undefined) faults.push(`A limit of exactly the mined ${asset} reverts.`)
      judge(await run(rewrite(mined + justPast)), mined + justPast, 'a tighter limit')
    }
    trials.push(...(tried.length > 0 ? tried : ['Could not be tightened']))
  }
  return { faults, trials }
}
