import assert from 'node:assert/strict'
import { setTimeout as pause } from 'node:timers/promises'
import { countersign } from '../support/command.js'
import { hostedWallet } from '../support/hosted.js'
import * as profiles from '../support/public-rpc.js'
import { failRequests } from './full-disk.js'
import { openOracle } from './oracle.js'
import { seeded } from './random.js'
import { click, deck, guardDeck, moveClocks } from './steps.js'

// One run of the model-based test. The seed fixes the steps, but not how the worker's own work falls between them.

function injectFaults({ wallet: { machine }, faults, oracle, now }) {
  machine.onFetch = (body, forward) => {
    for (const { method, params } of [body].flat()) {
      if (method === 'eth_sendRawTransaction') oracle.left({ raw: params[0], time: now() })
    }
    return (faults.rpc.shift() ?? ((send) => send()))(forward)
  }
  machine.onTransaction = (transaction) => {
    const allowed = transaction.mode === 'readwrite' ? faults.writes.shift() : undefined
    if (allowed !== undefined) failRequests(transaction, allowed)
  }
}

/** With the faults mended and the owner saying no to all that is left, every request must get its answer. */
async function expectAllToSettle(world, check) {
  const { wallet, chain, faults, requests } = world
  Object.assign(faults, { rpc: [], writes: [], publicUntil: 0 })
  await chain.setAutomine(true)
  const deadline = performance.now() + 30_000
  while (requests.some(({ isSettled }) => !isSettled)) {
    assert(
      performance.now() < deadline,
      `left hanging: ${requests.filter((each) => !each.isSettled).map(({ name }) => name)}`,
    )
    const { id } = (await wallet.owner('queue.view')) ?? {}
    if (id) await wallet.owner('queue.reject', { id })
    else await moveClocks(world, 10)
    await Promise.all([chain.mine(), pause(10)])
    await check()
  }
}

/** Lets the worker catch up with the request in front. Otherwise few would last long enough to be approved. */
function untilChecked(wallet) {
  const isDrawn = async () => (await wallet.owner('queue.view').catch(() => null))?.screen.kind !== 'checking'
  return Promise.race([wallet.until(isDrawn), pause(300)])
}

const isInjected = (error) =>
  ['QuotaExceededError', 'AbortError', 'TransactionInactiveError', 'InvalidStateError'].includes(error?.name)

/** Every fault of a public RPC that passes. The `publicRpc` step turns them on for a while. */
function startFlakyRpc(chain, seed, faults) {
  const isOn = () => performance.now() < faults.publicUntil
  const sometimes = (profile) => (proxy) =>
    profile(
      {
        guard: (check) => proxy.guard((...request) => isOn() && check(...request)),
        intercept: (match, hook) =>
          proxy.intercept(match, (call, forward) => (isOn() ? hook(call, forward) : forward())),
        fail: proxy.fail,
        rewrite: proxy.rewrite,
      },
      chain,
    )
  return profiles.startPublicRpc(chain, [
    profiles.unsealedReceipts(),
    ...[profiles.newestProofsOnly(), profiles.smallBatches(), profiles.noArchive()].map(sometimes),
    ...[profiles.throttled({ perSecond: 50 }), profiles.timingOut({ seed, odds: 0.05, ms: 50 })].map(sometimes),
    sometimes(profiles.loadBalanced({ seed })),
  ])
}

/** The run starts guarded, and with a guarded batch behind it, so that none passes without one. */
async function startGuarded(world) {
  const { wallet, chain } = world
  const [turnOn, sendBatch] = [
    () => wallet.owner('guard.turnOn', { chainId: chain.id, account: chain.accounts[0] }),
    () => guardDeck.find(({ name }) => name === 'sendBatch').run(world, wallet.dapp),
  ]
  for (const ask of [turnOn, sendBatch]) {
    const [asked, card] = [ask(), await wallet.nextCard()]
    await Promise.all([click(world, card.reviewHash), asked])
    await wallet.until(async () => (await wallet.all('reviews', card.id))[0].state === 'reconciled')
  }
}

/**
 * With `isPublic`, the chain must be a real network's, and is reached through a distant RPC that has faults. With
 * `isGuarded`, it must have the guard's contracts.
 */
export async function runModel(chain, seed, stepCount, { isPublic = false, isGuarded = false } = {}) {
  const faults = { rpc: [], writes: [], publicUntil: 0 }
  const rpc = isPublic ? await startFlakyRpc(chain, seed, faults) : undefined
  const wallet = await hostedWallet(chain, [rpc?.publicUrl ?? chain.url])
  const { machine } = wallet
  const sites = [wallet.dapp, wallet.site('https://other.example')]
  await wallet.owner('sites.connect', { origin: sites[1].origin })
  const stranger = chain.accounts[5]
  const world = {
    ...{ wallet, chain, stranger, random: seeded(seed), oracle: openOracle({ stranger }) },
    ...{ requests: [], bound: [], shown: [], faults, rules: { max_trailing_bytes: 512 } },
    firstBlock: Number(await chain.publicClient.getBlockNumber()),
    now: () => Date.now() + machine.offsetMs,
    isPublic,
  }
  const { random, oracle, requests } = world
  injectFaults(world)

  let lastSeq = 0
  const check = () =>
    oracle.check(async () => {
      const rows = await wallet.journalRows(lastSeq)
      lastSeq = rows.at(-1)?.seq ?? lastSeq
      return rows.map(({ line }) => JSON.parse(line))
    })

  const order = seeded(`${seed} order`)
  const taken = []
  const steps = isGuarded ? [...deck, ...guardDeck] : deck
  try {
    if (isGuarded) await startGuarded(world)
    while (taken.length < stepCount) {
      const { kind, name, run } = order.pick(steps)
      taken.push(name)
      if (machine.session.get('unlocked') === null) await wallet.unlock()
      // A refusal is as good an outcome as any: only the oracle judges.
      const outcome = Promise.allSettled([(async () => run(world, random.pick(sites)))()])
      if (kind === 'request') {
        const request = { name, isSettled: false }
        requests.push(request)
        outcome.then(() => Object.assign(request, { isSettled: true }))
      }
      await (kind === 'world' ? outcome : Promise.race([outcome, pause(order.pick([0, 2, 10, 30]))]))
      if (order.chance(0.25)) await untilChecked(wallet)
      await check()
    }
    await expectAllToSettle(world, check)
    await oracle.checkVerdicts(chain)
    assert.deepEqual(
      machine.errors.filter((error) => !isInjected(error)),
      [],
      'the worker met an unexpected error',
    )
    await wallet.unlock()
    const { status, stderr } = countersign(['verify', '-'], await wallet.journal())
    assert.equal(status, 0, stderr)
    return oracle.seen
  } catch (error) {
    error.message = `Seed ${seed}, step ${taken.length} (… ${taken.slice(-8).join(', ')}): ${error.message}`
    error.journal = (await wallet.journalRows()).map(({ line }) => line).join('\n')
    throw error
  } finally {
    wallet.close()
    await rpc?.stop()
  }
}
