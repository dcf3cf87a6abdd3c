import { execFileSync } from 'node:child_process'
import { setTimeout as pause } from 'node:timers/promises'
import { verifyMessage } from 'viem'
import { countersign } from '../support/command.js'
import { expect, test } from '../support/index.js'
import { entriesOf } from '../support/journal.js'
import { seeded } from './random.js'

test.describe.configure({ timeout: 3600_000 })

// CI asks for fewer reviews, to fit its time. The count must be a multiple of 20, the number of memory samples.
const reviews = Number(process.env.COUNTERSIGN_ENDURANCE_REVIEWS) || 500
const perRequester = reviews / 5
const approvals = Math.min(200, reviews)

/** The resident memory of all the browser's processes, in MB. */
async function memoryOf({ context }) {
  const session = await context.browser().newBrowserCDPSession()
  const { processInfo } = await session.send('SystemInfo.getProcessInfo')
  await session.detach()
  const sizes = execFileSync('ps', ['-o', 'rss=', '-p', processInfo.map(({ id }) => id).join()], { encoding: 'utf8' })
  return Math.round(
    sizes
      .trim()
      .split(/\s+/)
      .reduce((sum, kilobytes) => sum + Number(kilobytes), 0) / 1024,
  )
}

/** The first fifth is left out, while caches fill. */
function expectFlat(samples) {
  console.log(`Memory in MB: ${samples.join(' ')}`)
  const fifth = samples.length / 5
  const lowest = (index) => Math.min(...samples.slice(index * fifth, (index + 1) * fifth))
  expect(lowest(4)).toBeLessThan(lowest(1) * 1.15)
}

/** Odd numbers are payments of that many wei, and even ones messages. */
function ask({ request }, chain, number) {
  return number % 2
    ? request('eth_sendTransaction', [chain.pay({ amount: BigInt(number) })])
    : request('personal_sign', [`Note ${number}`, chain.accounts[0]])
}

async function expectEachOnce(wallet, chain, results) {
  const paid = [...results].filter(([number]) => number % 2)
  expect((await chain.sent()).sort()).toEqual(paid.map(([, hash]) => hash).sort())
  for (const [number, result] of results) {
    if (number % 2) expect((await chain.publicClient.getTransaction({ hash: result })).value).toBe(BigInt(number))
    else
      expect(await verifyMessage({ address: chain.accounts[0], message: `Note ${number}`, signature: result })).toBe(
        true,
      )
  }
  const journal = await wallet.journal()
  expect(entriesOf(journal).filter(({ state }) => state === 'signed')).toHaveLength(results.size)
  expect(countersign(['verify', '-'], journal)).toMatchObject({ status: 0 })
}

test(`${approvals} approvals in a row`, async ({ wallet, dapp, chain }) => {
  const [results, memory] = [new Map(), []]
  for (let number = 1; number <= approvals; number += 1) {
    const outcome = ask(dapp, chain, number)
    await (await wallet.nextReview()).approve()
    results.set(number, await outcome)
    if (number % (approvals / 20) === 0) memory.push(await memoryOf(wallet))
  }
  await expectEachOnce(wallet, chain, results)
  expectFlat(memory)
})

test(`${reviews} reviews from three sites and two agents, with the worker stopped at random`, async ({
  wallet,
  openDapp,
  pairAgent,
  chain,
}) => {
  await wallet.addAddress({ chain_id: chain.id, address: chain.accounts[1], name: 'Payee' })
  const agents = [await pairAgent('first'), await pairAgent('second')]
  const requesters = [
    ...[await openDapp(), await openDapp(), await openDapp()],
    ...agents.map(({ request }) => ({ request: (method, params) => request({ method, params }) })),
  ]
  const [results, memory, counts] = [new Map(), [], { settled: 0, refused: 0, rejected: 0, stops: 0 }]
  const isOver = () => counts.settled === reviews

  async function keepAsking(requester, index) {
    for (let number = index * perRequester + 1; number <= (index + 1) * perRequester; number += 1) {
      await ask(requester, chain, number).then(
        (result) => results.set(number, result),
        (error) => (error.code === 4001 ? counts.refused++ : Promise.reject(error)),
      )
      if (++counts.settled % (reviews / 20) === 0) memory.push(await memoryOf(wallet))
    }
  }

  async function keepAnswering(random) {
    while (!isOver()) {
      const review = await wallet.nextReview({ timeout: 2000 }).catch(() => undefined)
      const decision = review && (random.chance(0.1) ? 'reject' : 'approve')
      if (decision === 'reject') counts.rejected += 1
      // A click that the worker did not live to take is made again, as an owner would.
      if (decision) await expect(() => review[decision]({ timeout: 3000 })).toPass({ timeout: 60_000, intervals: [0] })
    }
  }

  async function keepStopping(random) {
    while (!isOver()) {
      await pause(500 + random.below(8000))
      await wallet.stopWorker()
      counts.stops += 1
    }
  }

  await Promise.all([...requesters.map(keepAsking), keepAnswering(seeded('owner')), keepStopping(seeded('browser'))])
  console.log({ ...counts, signed: results.size })
  expect(counts.refused).toBe(counts.rejected)
  await expectEachOnce(wallet, chain, results)
  expectFlat(memory)
})
