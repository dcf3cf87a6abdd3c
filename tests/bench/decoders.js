// How long the built-in decoders take on the worst calldata of at most 128 KiB. Run `npm run build` first.
// It reports CPU time, so that other work on the machine does not count. Nothing waits on a network.

import { randomBytes } from 'node:crypto'
import { concat, size, toHex } from 'viem'
import { decodeCall } from '../../dist/node/core/decode/call.js'
import {
  action,
  command,
  encode,
  execTransaction,
  execute,
  multicall,
  multiSend,
  pathOf,
} from '../support/protocol-calls.js'
import { report, roundsOr } from './report.js'

const [limit, budgetMs, runs] = [128 * 1024, 50, roundsOr(15)]

// New addresses for each run: viem remembers checksums, and a requester need not repeat itself.
const noise = (bytes) => toHex(randomBytes(bytes))
// A call that names more than 300 is refused, which is quicker than reading it, so each case draws on fewer.
let pool = []
const address = () => pool[Math.floor(Math.random() * pool.length)]
const many = (length, make) => Array.from({ length }, make)
const nest = (depth, wrap, core) => many(depth).reduce(wrap, core)
const transfer = (bytes = 0) => concat([encode('transfer(address,uint256)', [address(), 1n]), noise(bytes)])
const v3Swap = (hops) => command.v3In(address(), 1n, 1n, pathOf(...many(hops + 1, address)), true)
const v2Swap = (length) =>
  encode('swapExactTokensForTokens(uint256,uint256,address[],address,uint256)', [
    1n,
    1n,
    many(length, address),
    address(),
    1n,
  ])
const pulls = (length) =>
  encode('transferFrom((address,address,uint160,address)[])', [
    many(length, () => [address(), address(), 1n, address()]),
  ])
const hops = (length) => many(length, () => [address(), 1, 1, address(), '0x'])

const cases = {
  'trailing bytes': () => transfer(limit - 68),
  'a V2 path of 4,000 tokens': () => v2Swap(4000),
  '1,000 Permit2 transfers': () => pulls(1000),
  '2,000 ERC-1155 items': () =>
    encode('safeBatchTransferFrom(address,address,uint256[],uint256[],bytes)', [
      address(),
      address(),
      many(2000, (_, id) => id),
      many(2000, () => 1n),
      '0x',
    ]),
  'a multicall of 2,000 empty calls': () => multicall(...many(2000, () => '0x')),
  'multicalls 16 deep round large bytes': () => nest(16, (inner) => multicall(inner), transfer(126_000)),
  'multicalls 16 deep round 340 transfers': () =>
    nest(16, (inner) => multicall(inner), concat([pulls(340), noise(80_000)])),
  'multicalls 700 deep': () => nest(700, (inner) => multicall(inner), transfer()),
  'a multicall of 10 long V2 paths': () => multicall(...many(10, () => v2Swap(390))),
  'Safes 16 deep': () => nest(16, (data) => execTransaction({ to: address(), data }), transfer(120_000)),
  'a MultiSend of 256 transfers': () => multiSend(...many(256, () => ({ to: address(), data: transfer(350) }))),
  'Multicall3 with 256 transfers': () =>
    encode('aggregate3((address,bool,bytes)[])', [many(256, () => [address(), true, transfer(200)])]),
  '128 V3 swaps of 12 pools': () => execute(...many(128, () => v3Swap(12))),
  '42 V4 swaps of 12 pools': () =>
    execute(command.v4(...many(42, () => action.in([address(), hops(12), 10n ** 18n, 1n])))),
  '128 sweeps': () => execute(...many(128, () => command.sweep(address(), address(), 1n))),
  'sub-plans 15 deep': () =>
    execute(
      nest(
        15,
        (inner) => command.subPlan(inner),
        command.permit([[address(), 1n, 1, 1], address(), 1n], noise(125_000)),
      ),
    ),
  '4,000 different addresses': () =>
    encode('swapExactETHForTokens(uint256,address[],address,uint256)', [
      1n,
      many(4000, () => noise(20)),
      address(),
      1n,
    ]),
  'offsets that overlap': () =>
    concat(['0xac9650d8', toHex(32, { size: 32 }), ...many(4000, () => toHex(2000, { size: 32 }))]),
}

const [account, target] = ['0x1111111111111111111111111111111111111111', '0x2222222222222222222222222222222222222222']

async function measure(calldata) {
  if (size(calldata) > limit)
    throw new Error(`${calldata.slice(0, 10)} has ${size(calldata)} bytes, which is past the limit.`)
  const standard = calldata.startsWith('0x2eb2c2d6') ? 'erc1155' : 'erc20'
  const context = { tokenFacts: async () => ({ standard, hasCode: true }) }
  const start = process.cpuUsage()
  const outcome = await decodeCall({ account, target, value: 0n, calldata }, context).then(
    () => 'read',
    (error) => (error.reason === 'OPAQUE_PAYLOAD' ? 'refused' : Promise.reject(error)),
  )
  const { user, system } = process.cpuUsage(start)
  return { outcome, ms: (user + system) / 1000 }
}

const results = {}
for (const [name, make] of Object.entries(cases)) {
  const inputs = many(runs, () => {
    pool = many(299, () => noise(20))
    return make()
  })
  const measured = []
  for (const calldata of inputs) measured.push(await measure(calldata))
  const times = measured.map(({ ms }) => Number(ms.toFixed(1))).sort((a, b) => a - b)
  results[name] = {
    KiB: Math.round(size(inputs[0]) / 1024),
    outcome: measured[0].outcome,
    median: times[runs >> 1],
    slowest: times.at(-1),
  }
}
console.table(results)
const worst = Math.max(...Object.values(results).map(({ median }) => median))
report(worst <= budgetMs, `The slowest case takes a median of ${worst} ms of CPU time (at most ${budgetMs} ms)`)
