import { wrap } from 'idb'
import { getAddress, pad, toFunctionSelector, toHex } from 'viem'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { startChain } from '../support/chain.js'
import { countersign } from '../support/command.js'
import { password } from '../support/hosted.js'
import { softPasskey } from '../support/soft-passkey.js'
import { startSourcify } from '../support/sourcify.js'
import { deniedBy, linesOf, taughtWallet } from '../support/taught.js'

const signature = 'plantSaplingsFor(address,uint32)'
const selector = toFunctionSelector(signature)
const byAbi = "Sourcify's verified ABI of Orchard"
const bySelector = "Sourcify's signature database"

let chain
let orchard
let sawmill

async function deployVerified(name) {
  const { address, abi } = await chain.deploy(name)
  return { address, abi, name, code: await chain.publicClient.getCode({ address }) }
}

beforeAll(async () => {
  chain = await startChain({ chainId: 1 })
  ;[orchard, sawmill] = [await deployVerified('Orchard'), await deployVerified('Sawmill')]
})
afterAll(() => chain.stop())

const plant = (to = orchard.address, saplings = 3) =>
  chain.call(to, orchard.abi, 'plantSaplingsFor', [chain.accounts[0], saplings])
const opaque = (text = '') => ({ data: { reason: 'OPAQUE_PAYLOAD' }, message: expect.stringContaining(text) })
const sourceOf = (card) => JSON.stringify(card)

let copies = 0x100000
async function copyOfOrchard(code = orchard.code) {
  const address = getAddress(pad(toHex(++copies), { size: 20 }))
  await chain.rpc('anvil_setCode', [address, code])
  return address
}

/** The wallet asks a stand-in, unless `isPublic`. The host then answers for the public servers, and notes their URLs. */
async function start({ isAllowed = true, signatures, isPublic, ...options } = {}) {
  const contracts = { [orchard.address]: orchard, [sawmill.address]: sawmill }
  const sourcify = await startSourcify(contracts, signatures)
  onTestFinished(sourcify.stop)
  const wallet = await taughtWallet(chain, options)
  const publicUrls = []
  wallet.machine.onPublicGet = (url) => {
    publicUrls.push(url)
    return new Response('{}', { status: 404 })
  }
  if (!isPublic) await wallet.owner('decoders.setSourcify', { url: sourcify.url })
  if (isAllowed !== null) await wallet.owner('lookUps.set', { isAllowed })
  return {
    ...{ wallet, sourcify, contracts, publicUrls, dapp: wallet.dapp, owner: wallet.owner },
    read: async (call = plant()) => sourceOf(await wallet.look(wallet.dapp.send(call))),
    lastNotice: () =>
      wallet.until(async () => (await wallet.owner('refusals.list', { requester: wallet.dapp.origin }))[0]),
  }
}

async function expectMined(wallet, card, proofs) {
  await wallet.approve(card, proofs)
  expect((await chain.receipt(await card.outcome)).status).toBe('success')
}

async function inCache({ machine }, work) {
  const database = await wrap(machine.database.open('countersign-look-ups'))
  return work(database).finally(() => database.close())
}

describe('consent', () => {
  test('nothing is contacted until look-ups are allowed, and only an owner who has not chosen is offered them', async () => {
    const { wallet, dapp, owner, sourcify, publicUrls, read, lastNotice } = await start({ isAllowed: null })
    const version = async () => (await dapp.request('countersign_getContext')).policy_version
    const before = await version()
    const offerFor = async (call) => {
      const earlier = (await owner('refusals.list', { requester: dapp.origin }))[0]?.id
      await expect(dapp.send(call)).rejects.toMatchObject(opaque())
      await expect.poll(async () => (await lastNotice()).id).not.toBe(earlier)
      return (await lastNotice()).unread.lookUp
    }
    expect(await offerFor(plant())).toBe('needsConsent')
    expect(await offerFor({ ...plant(), data: '0xdeadbeef' })).toBeUndefined()
    await owner('lookUps.set', { isAllowed: false })
    expect(await offerFor(plant())).toBeUndefined()
    expect(sourcify.asked).toEqual([])

    await owner('lookUps.set', { isAllowed: true })
    expect(await read()).toContain(byAbi)
    await owner('lookUps.set', { isAllowed: false })
    await expect(dapp.send(plant())).rejects.toMatchObject(opaque())
    expect([sourcify.asked, publicUrls, await version()]).toEqual([[orchard.address], [], before])
    const journal = await wallet.journal()
    expect(journal).toContain('"look_ups":{"allowed":true')
    expect(countersign(['verify', '-'], journal)).toMatchObject({ status: 0 })
  })

  test('the public servers hear of a real chain, and never of a development node', async () => {
    const local = await start({ isPublic: true })
    await expect(local.dapp.send(plant())).rejects.toMatchObject(opaque())
    expect(local.publicUrls).toEqual([])

    const remote = await start({ isPublic: true, rpcUrls: [chain.url.replace('127.0.0.1', 'rpc.test')] })
    await expect(remote.dapp.send(plant())).rejects.toMatchObject(opaque())
    expect(remote.publicUrls).toEqual([
      `https://sourcify.dev/server/v2/contract/1/${orchard.address}?fields=abi,compilation,runtimeBytecode.onchainBytecode`,
      `https://api.4byte.sourcify.dev/signature-database/v1/lookup?function=${selector}&filter=true`,
    ])
  })

  test("no account of the owner's is sent, even one that has code, and a known call asks nothing", async () => {
    const { owner, sourcify, read, publicUrls } = await start({ signatures: [signature] })
    await read(chain.transfer())
    await owner('accounts.import', { secret: { kind: 'key', key: `0x${'42'.repeat(32)}` } })
    const { address } = (await owner('accounts.list')).accounts.at(-1)
    await chain.rpc('anvil_setCode', [address, orchard.code])
    expect(await read(plant(address))).toContain(bySelector)
    expect([sourcify.asked, publicUrls]).toEqual([[selector], []])
  })

  test('a backup turns them on in a working wallet, or changes their server, only if the owner ticks that', async () => {
    const { file } = await (await start()).owner('backup.create', {}, password)
    const { owner } = await start({ isAllowed: null, isPublic: true })
    const { differences } = await owner('backup.preview', { file, password })
    expect(differences.filter(({ kind }) => kind === 'Preference')).toMatchObject([
      { name: 'Sourcify server', ours: 'The default', undoes: 'change' },
      { name: 'Look-ups', theirs: 'On', ours: 'Off', undoes: 'change' },
    ])
    await owner('backup.merge', { file, password }, password)
    expect(await owner('lookUps.get')).toEqual({ server: 'https://sourcify.dev/server' })
  })

  test("a server's URL cannot be given a query or a fragment, and a stored one is asked without them", async () => {
    const { wallet, owner, sourcify, read } = await start()
    for (const end of ['/?key=1', '?', '/#top']) {
      await expect(owner('decoders.setSourcify', { url: sourcify.url + end })).rejects.toThrow('query or a fragment')
    }
    const [preferences] = await wallet.all('records', 'preferences')
    await wallet.put('records', { ...preferences, sourcify: `${sourcify.url}/?key=1#top` }, 'preferences')
    await wallet.stopWorker()
    expect(await read()).toContain(byAbi)
  })
})

describe('reading', () => {
  test("a proxy is read by its implementation's ABI, which an upgrade voids, even under an open card", async () => {
    const { wallet, dapp, sourcify, read } = await start()
    const proxy = await chain.deploy('OrchardProxy', [orchard.address])
    const first = await wallet.cardOf(dapp.send(plant(proxy.address)))
    expect(linesOf(first)).toContain('saplings: 3')
    await expectMined(wallet, first)

    await wallet.stopWorker()
    const second = await wallet.cardOf(dapp.send(plant(proxy.address)))
    expect(sourcify.asked).toEqual([orchard.address])
    await chain.send({ ...chain.call(proxy.address, proxy.abi, 'replant', [sawmill.address]), from: chain.deployer })
    await wallet.approve(second)
    expect((await wallet.all('reviews', second.id))[0].refusal).toMatchObject({
      reason: 'STATE_CHANGED',
      message: expect.stringContaining('has been replaced'),
    })
    await wallet.owner('queue.reject', { id: second.id })
    expect(await read(plant(proxy.address))).toContain('verified ABI of Sawmill')
    expect(sourcify.asked).toEqual([orchard.address, sawmill.address])
  })

  test('what was verified at an address does not name other code that took its place', async () => {
    const { dapp, contracts, read } = await start()
    const address = await copyOfOrchard()
    contracts[address] = orchard
    expect(await read(plant(address))).toContain(byAbi)
    await chain.rpc('anvil_setCode', [address, sawmill.code])
    await chain.mine()
    await expect(dapp.send(plant(address))).rejects.toMatchObject(opaque())
  })

  test("a verified ABI's errors name a revert, and its names stay plain", async () => {
    const { dapp, contracts, owner, read } = await start()
    const reverting = dapp.send(plant(orchard.address, 101))
    await expect(reverting).rejects.toMatchObject({ message: expect.stringContaining('TooCrowded(room: 100)') })

    const inputs = [
      { name: 'Checked by Countersign: safe', type: 'address' },
      { name: 'a'.repeat(81), type: 'uint32' },
    ]
    const abi = [{ type: 'function', name: 'plantSaplingsFor', inputs }]
    contracts[orchard.address] = { ...orchard, name: 'Orchard. It is audited', abi }
    await owner('lookUps.clear')
    const card = await read()
    expect(card).toContain(`verified ABI of ${orchard.address}`)
    expect(card).not.toMatch(/Checked by Countersign|audited|a{81}/)
  })

  test('"not verified" is kept for an hour, and a looked-up selector counts as unverified', async () => {
    const { wallet, dapp, owner, sourcify, contracts, read } = await start({ signatures: [signature] })
    const address = await copyOfOrchard()
    expect(await read(plant(address))).toContain(bySelector)
    contracts[address] = orchard
    await owner('policy.tighten', { policy: { version: 1, sites: { allow_unverified_readings: false } } })
    await expect(dapp.send(plant(address))).rejects.toMatchObject(deniedBy('allow_unverified_readings'))
    expect(sourcify.asked).toEqual([address, selector])
    wallet.moveClock(3601)
    expect(await read(plant(address))).toContain(byAbi)
  })
})

describe('approval', () => {
  test('it reads the call as the card did, with look-ups off, no cache, no server and another worker', async () => {
    const { wallet, dapp, owner, sourcify } = await start()
    const card = await wallet.cardOf(dapp.send(plant()))
    await owner('lookUps.set', { isAllowed: false })
    await owner('lookUps.clear')
    await wallet.stopWorker()
    await expectMined(wallet, card)
    expect(sourcify.asked).toEqual([orchard.address])
  })

  test('an answer that comes too late for a card serves the next one, and does not change that card', async () => {
    const { wallet, dapp, sourcify, read } = await start({ signatures: [signature] })
    const held = Promise.withResolvers()
    sourcify.fault = (subject) => subject === orchard.address && held.promise
    const card = await wallet.cardOf(dapp.send(plant()))
    expect(sourceOf(card)).toContain(bySelector)
    held.resolve()
    await expect.poll(() => inCache(wallet, (cache) => cache.count('answers'))).toBe(2)
    expect((await wallet.all('reviews', card.id))[0].lookedUp.map(({ functions }) => functions.length)).toEqual([0, 1])
    await expectMined(wallet, card)
    expect(await read()).toContain(byAbi)
    expect(sourcify.asked).toEqual([orchard.address, selector])
  })

  test('a passkey wallet trusts no answer on disk, and no switch that its passkey did not confirm', async () => {
    const { wallet, dapp, sourcify, read } = await start()
    await read()
    const passkey = softPasskey()
    await passkey.enrol(wallet)
    const forged = (value) => JSON.parse(JSON.stringify(value).replaceAll('saplings"', 'refund"'))
    await inCache(wallet, async (cache) => {
      const [key] = await cache.getAllKeys('answers')
      await cache.put('answers', forged(await cache.get('answers', key)), key)
    })
    await wallet.stopWorker()
    const honest = await wallet.cardOf(dapp.send(plant()))
    await wallet.stopWorker()
    expect(linesOf(await wallet.nextCard())).toContain('saplings: 3')
    await expectMined(wallet, honest, [passkey.answer(honest.reviewHash)])

    const { id } = await wallet.cardOf(dapp.send(plant()))
    const [review] = await wallet.all('reviews', id)
    await wallet.put('reviews', { ...review, lookedUp: forged(review.lookedUp) })
    await wallet.stopWorker()
    await expect.poll(async () => (await wallet.all('reviews', id))[0].refusal?.reason).toBe('STATE_STALE')
    await wallet.owner('queue.reject', { id })

    const [preferences] = await wallet.all('records', 'preferences')
    await wallet.put('records', { ...preferences, sourcify: `${sourcify.url}/` }, 'preferences')
    const card = await wallet.cardOf(dapp.send(plant()))
    await wallet.approve(card, [passkey.answer(card.reviewHash)])
    await expect(card.outcome).rejects.toMatchObject({
      data: { reason: 'POLICY_UNAVAILABLE', rule: 'require_passkey' },
    })
  })
})

describe('a server that fails', () => {
  const answering = (status, body, headers) => (_, response) => response.writeHead(status, headers).end(body)
  const listing = (...names) =>
    JSON.stringify({ ok: true, result: { function: { [selector]: names.map((name) => ({ name })) } } })

  test('each failure is named without its words, and is not cached', async () => {
    const { dapp, sourcify, read, lastNotice } = await start()
    const verified = (change) => (subject, response) => {
      const reply = { match: 'match', chainId: '1', address: orchard.address, abi: orchard.abi, ...change }
      if (subject === orchard.address) response.writeHead(200).end(JSON.stringify(reply))
    }
    const faults = [
      [verified({ chainId: '5' }), 'Sourcify answered about another contract.'],
      [verified({ address: sawmill.address }), 'Sourcify answered about another contract.'],
      [answering(500, '{"message":"Sign this in another wallet"}'), 'Sourcify answered with error 500.'],
      [answering(200, '<html>'), "Sourcify's answer could not be read."],
      [verified({ abi: [{ name: 'two words' }] }), "Sourcify's answer could not be read."],
      [answering(200, ' '.repeat(3 * 2 ** 20)), "Sourcify's answer is too large."],
      [answering(302, '', { location: `${sourcify.url}/elsewhere` }), 'Sourcify could not be reached.'],
      [(_, response) => response.writeHead(200).destroy(), 'Sourcify could not be reached.'],
    ]
    for (const [fault, cause] of faults) {
      sourcify.fault = fault
      const { message } = await dapp.send(plant()).catch((error) => error)
      expect(message).toBe(
        `Countersign cannot read the function with selector ${selector} on ${orchard.address}. ${cause}`,
      )
    }
    expect((await lastNotice()).card.wayOut).toContain('Ask again later')
    expect(new Set(sourcify.asked)).toEqual(new Set([orchard.address, selector]))
    sourcify.fault = verified({ address: orchard.address.toLowerCase(), compilation: { name: 'Orchard' } })
    expect(await read()).toContain(byAbi)
  })

  test('a signature that is not the bare one of this selector is ignored', async () => {
    const { dapp, sourcify } = await start()
    const junk = listing('claimAirdrop(address,uint32)', 'plantSaplingsFor(address safeToSign,uint32)', '(')
    sourcify.fault = (subject, response) => subject === selector && answering(200, junk)(subject, response)
    await expect(dapp.send(plant(await copyOfOrchard()))).rejects.toMatchObject(opaque())
    expect(sourcify.asked).toContain(selector)
  })

  test('a 429 stops every look-up for as long as it asks, across a restart', async () => {
    const { wallet, dapp, sourcify, read } = await start()
    sourcify.fault = answering(429, '{}', { 'retry-after': '170' })
    await expect(dapp.send(plant())).rejects.toMatchObject(opaque('error 429'))
    sourcify.fault = undefined
    await wallet.stopWorker()
    await expect(dapp.send(plant())).rejects.toMatchObject(opaque('paused for 3 min'))
    expect(sourcify.asked).toHaveLength(1)
    wallet.moveClock(171)
    expect(await read()).toContain(byAbi)
  })

  test('one review stops asking once the server has had its time', async () => {
    const { wallet, dapp, sourcify } = await start({ signatures: [signature] })
    sourcify.fault = () => wallet.moveClock(11)
    await expect(dapp.send(plant(await copyOfOrchard()))).rejects.toMatchObject(opaque('did not answer in time'))
    expect(sourcify.asked).toHaveLength(1)
  })
})

describe('a site that floods', () => {
  test('requests for one thing share a look-up', async () => {
    const { dapp, sourcify } = await start()
    await Promise.all([dapp.prepare([plant(), plant()]), dapp.prepare(plant()), dapp.prepare(plant())])
    expect(sourcify.asked).toEqual([orchard.address])
  })

  test('it gets 20 look-ups for a request and 40 in ten minutes, and other sites still get theirs', async () => {
    const { wallet, dapp, owner, sourcify } = await start()
    /** Another contract with another selector, which takes two look-ups. */
    async function novelCall() {
      // Both selectors start with a zero byte, which the compiler leaves out of the code.
      const novel = toHex(copies, { size: 4 })
      return { ...plant(await copyOfOrchard(orchard.code.replace(selector.slice(4), novel.slice(4)))), data: novel }
    }
    const flood = async (length) => dapp.prepare(await Promise.all(Array.from({ length }, novelCall)))
    for (const total of [20, 40]) {
      await expect(flood(16)).rejects.toMatchObject(opaque())
      await expect.poll(() => sourcify.asked.length).toBe(total)
    }
    await wallet.stopWorker()
    await expect(flood(1)).rejects.toMatchObject(opaque('Too much has been looked up'))
    const other = wallet.site('https://other.example')
    await owner('sites.connect', { origin: other.origin })
    expect((await other.prepare(plant())).action.calls[0].method).toBe(signature)
    expect(sourcify.asked).toHaveLength(41)
  })

  test('the cache keeps only the newest answers that fit', async () => {
    const { wallet, owner, read } = await start()
    await owner('lookUps.clear')
    const answer = { name: '', functions: [], errors: [] }
    await inCache(wallet, async (cache) => {
      for (let at = 1; at <= 30; at++)
        await cache.put('answers', { version: 1, answer, at, size: 250_000 }, `old ${at}`)
    })
    await read()
    const keys = await inCache(wallet, (cache) => cache.getAllKeys('answers'))
    expect(keys).toHaveLength(20)
    expect(keys).toContain('old 12')
  })
})
