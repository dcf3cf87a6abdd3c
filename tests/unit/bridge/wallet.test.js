import { getAddress } from 'viem'
import { expect, onTestFinished, test, vi } from 'vitest'
import { fakeBrowser } from 'wxt/testing/fake-browser'
import { hashCredential, pairingCode } from '../../../lib/core/action/agent.ts'
import { outcomes } from '../../../lib/core/action/refusal.ts'
import { refusalCard } from '../../../lib/core/card/refusal-card.ts'
import { defaultChains } from '../../../lib/storage/settings/default-chains.ts'
import { protocolsOn } from '../../../lib/storage/settings/protocols.ts'
import { startAnvil } from '../../support/anvil.js'
import { startProxy } from '../../support/proxy.js'
import { serve } from '../../support/server.js'
import { newProfile, newWallet, password, key as privateKey } from '../keys/support.js'
import { eventually } from './support.js'

const credential = `0x${'11'.repeat(32)}`
const chain = (id, url = 'http://127.0.0.1:1') => ({ id, name: `Chain ${id}`, rpcUrls: [`${url}/${id}`] })

/** The extension's end, as the host drives it. */
async function bridgeTo(wallet) {
  const { serveClients } = await import('../../../lib/api/bridge/clients.ts')
  const waiting = []
  const clients = serveClients(Promise.resolve(), (id, text) => waiting[id](JSON.parse(text)))
  function raw(...pieces) {
    const id = waiting.length
    const reply = new Promise((resolve) => waiting.push(resolve))
    for (const piece of pieces) clients.hear(id, piece)
    return Object.assign(reply, { hangUp: () => clients.closed(id), withdraw: () => clients.hear(id, 'withdraw\n') })
  }
  const line = (fields) =>
    raw(`${JSON.stringify({ version: 1, key: String(waiting.length).padStart(32, '0'), ...fields })}\n`)
  const askToPair = (agent, secret = credential) =>
    line({ type: 'pair', agent, credential_hash: hashCredential(secret) })
  const card = () => eventually(async () => (await wallet.send('queue.view')) ?? expect.unreachable())
  return {
    ...{ raw, line, askToPair, card },
    async pair(agent, choice, secret) {
      const reply = askToPair(agent, secret)
      const view = await card()
      await wallet.send('prompt.accept', { id: view.id, ...choice })
      expect(await reply).toEqual({ result: null })
      return view.screen.prompt
    },
    ask: (method, params, fields) =>
      line({ type: 'request', agent: 'bot', credential, json: JSON.stringify({ method, params }), ...fields }),
  }
}

async function pairedWallet(chains = [chain(7), chain(8), chain(9)]) {
  const wallet = await newWallet()
  await wallet.send('chains.replace', { chains })
  const bridge = await bridgeTo(wallet)
  const prompt = await bridge.pair('bot', { chainIds: [7, 8] })
  return { wallet, prompt, ...bridge }
}

const refusal = (code, text = '') => ({
  error: expect.objectContaining({ code, message: expect.stringContaining(text) }),
})

test('the wallet keeps only a hash, which is no credential, and a wrong name reads like a wrong credential', async () => {
  const { wallet, prompt, ask } = await pairedWallet()
  expect(prompt.rows[0].value.text).toBe(pairingCode('bot', hashCredential(credential)))
  expect(await ask('eth_chainId')).toEqual({ result: '0x7' })
  expect(JSON.stringify(await wallet.dump())).not.toContain(credential.slice(2))
  const wrong = await ask('eth_chainId', [], { credential: hashCredential(credential) })
  expect(wrong).toEqual(refusal(4100))
  expect(await ask('eth_chainId', [], { agent: 'Bot' })).toEqual(refusal(4100))
  await wallet.send('agents.revoke', { name: 'bot' })
  expect(await ask('eth_chainId')).toEqual(wrong)
})

test("no owner message is reachable, as a method or as a line, and nor are a site's ways to ask for more", async () => {
  const { wallet, ask, line } = await pairedWallet()
  const modules = await Promise.all(
    Object.values(import.meta.glob('../../../lib/api/owner/messages/*.ts')).map((load) => load()),
  )
  const types = modules.flatMap(Object.values).flatMap(Object.keys)
  expect(types).toEqual(expect.arrayContaining(['review.approve', 'accounts.reveal', 'agents.change']))
  // The first request notes the agent's last use.
  await ask('eth_accounts', [])
  const before = await wallet.dump()
  for (const type of [
    ...types,
    'wallet_addEthereumChain',
    'wallet_requestPermissions',
    'wallet_watchAsset',
    'constructor',
  ]) {
    expect(await ask(type, {}), type).toEqual(refusal(4200))
    expect(await ask('countersign_read', [{ chain_id: 7, method: type }]), type).toEqual(refusal(4200))
    expect(await line({ type, params: {}, password, agent: 'bot', credential }), type).toEqual(refusal(-32602))
  }
  expect(await wallet.dump()).toEqual(before)
})

test('a line that is malformed, too long or of another version is refused with its cause', async () => {
  const { raw, line, ask, askToPair } = await pairedWallet()
  expect(await raw('GET / HTTP/1.1\n')).toEqual(refusal(-32602, 'must be JSON'))
  expect(await raw('null\n')).toEqual(refusal(-32602))
  expect(await raw(...Array(40).fill('x'.repeat(65_536)))).toEqual(refusal(-32602, '1 MiB'))
  expect(await line({ version: 2 })).toEqual(refusal(-32600, 'different versions'))
  expect(await ask('', [], { json: '{' })).toEqual(refusal(-32602, 'must be JSON'))
  expect(await ask('eth_chainId', [], { requester: 'owner' })).toEqual(refusal(-32602, 'unknown key'))
  for (const name of ['', 'a b', '../x', 'b\u043et', 'x'.repeat(65)])
    expect(await askToPair(name)).toEqual(refusal(-32602))
})

test("a development node's read-only methods are passed on to it alone, and none that changes it or signs", async () => {
  const [node, other] = await Promise.all([startAnvil({ chainId: 7 }), startAnvil({ chainId: 8 })])
  const proxies = await Promise.all([startProxy(node.url), startProxy(other.url)])
  for (const server of [node, other, ...proxies]) onTestFinished(server.stop)
  proxies[1].rewrite('web3_clientVersion', () => 'Geth/v1.17.0')
  const { ask } = await pairedWallet(proxies.map(({ url }, index) => ({ ...chain(7 + index), rpcUrls: [url] })))

  expect(await ask('hardhat_metadata')).toMatchObject({ result: { chainId: 7, instanceId: expect.any(String) } })
  expect(await ask('hardhat_getAutomine')).toEqual({ result: true })
  expect(await ask('txpool_status')).toEqual({ result: { pending: '0x0', queued: '0x0' } })
  expect(await ask('debug_traceCall', [{ data: '0xfe' }, 'latest'])).toMatchObject({ result: { failed: true } })

  const withheld = `anvil_nodeInfo anvil_setBalance anvil_impersonateAccount anvil_reset hardhat_setCode hardhat_mine
    evm_snapshot evm_revert evm_setAutomine debug_setHead eth_sendRawTransaction eth_sendUnsignedTransaction`.split(
    /\s+/,
  )
  for (const method of withheld) expect(await ask(method), method).toEqual(refusal(4200))
  expect(proxies[0].calls.filter(({ method }) => withheld.includes(method))).toEqual([])

  expect(await ask('hardhat_metadata', [], { chain: 8 })).toEqual(refusal(4200, 'found none for Chain 8'))
  expect(proxies[1].callsTo('hardhat_metadata')).toEqual([])
})

test('an agent cannot subscribe, and is told what to poll', async () => {
  const { ask } = await pairedWallet()
  for (const method of ['eth_subscribe', 'eth_unsubscribe'])
    expect(await ask(method, ['newHeads'])).toEqual(refusal(4200, 'Poll eth_blockNumber and eth_getLogs'))
  expect(await ask('countersign_pollSubscriptions', [])).toEqual(refusal(4200))
})

test('an agent reads its granted chains and no other, and switches for itself alone', async () => {
  const node = await serve(({ url }, response) => response.end(JSON.stringify({ jsonrpc: '2.0', id: 1, result: url })))
  onTestFinished(node.stop)
  const { ask, wallet } = await pairedWallet([7, 8, 9].map((id) => chain(id, node.url)))
  const reading = (chain_id, method = 'eth_simulateV1') => ask('countersign_read', [{ chain_id, method, params: [] }])
  expect(await reading(8)).toEqual({ result: '/8' })
  expect(await reading(8, 'eth_sendRawTransaction')).toEqual(refusal(4200))
  expect(await ask('eth_call', [], { chain: 8 })).toEqual({ result: '/8' })
  expect(await ask('wallet_switchEthereumChain', [{ chainId: '0x8' }])).toEqual({ result: null })
  expect(await ask('eth_chainId')).toEqual({ result: '0x7' })
  expect(Object.keys((await ask('wallet_getCapabilities')).result)).toEqual(['0x7', '0x8'])

  expect(await ask('wallet_switchEthereumChain', [{ chainId: 9 }])).toEqual(refusal(4902, 'not granted'))
  const calls = [{ target: (await wallet.accounts())[0].address }]
  for (const reply of [
    await reading(9),
    await ask('eth_call', [], { chain: 9 }),
    await ask('countersign_getContext', [{ chain_id: 9 }]),
    await ask('countersign_prepare', [{ chain_id: 9, calls }]),
  ]) {
    expect(reply.error.data.reason).toBe('CHAIN_MISMATCH')
  }
})

test("typed data goes to its domain's chain if that is granted, and a request can be withdrawn before it is stored", async () => {
  const { ask, wallet } = await pairedWallet()
  const [{ address }] = await wallet.accounts()
  for (const chainId of [8, 9]) {
    const data = { domain: { chainId }, types: { Note: [{ name: 'text', type: 'string' }] }, primaryType: 'Note' }
    const reply = ask('eth_signTypedData_v4', [address, { ...data, message: { text: 'Hello' } }])
    reply.withdraw()
    expect((await reply).error.data.reason).toBe('CANCELLED')
  }
  const reviews = Object.values((await wallet.dump()).reviews).sort((a, b) => a.place - b.place)
  expect(reviews.map(({ chainId }) => chainId)).toEqual([8, 7])
})

test("no refusal sends an agent's owner to a site", () => {
  for (const reason of Object.keys(outcomes).filter((each) => each !== 'DOMAIN_MISMATCH')) {
    const { title, wayOut } = refusalCard({ reason, message: '', details: [] }, { requester: 'agent:bot', chain: '' })
    expect(`${title} ${wayOut}`).not.toMatch(/\bsite|\ba agent/i)
  }
})

test('an account or a chain that is removed and added again is not granted again', async () => {
  const { ask, wallet } = await pairedWallet()
  const address = await wallet.import({ kind: 'key', key: privateKey })
  expect(await ask('countersign_getContext', [{ account: address }])).toEqual(refusal(4100, 'not granted'))
  await wallet.send('agents.change', { name: 'bot', accounts: [address], chainIds: [8], protocols: [] })
  expect(await ask('eth_accounts')).toEqual({ result: [address.toLowerCase()] })
  await wallet.sendAs(password, 'accounts.remove', { address })
  await wallet.send('chains.replace', { chains: [chain(7)] })
  await wallet.import({ kind: 'key', key: privateKey })
  await wallet.send('chains.replace', { chains: [chain(7), chain(8)] })
  expect((await wallet.send('agents.list')).agents).toMatchObject([{ accounts: [], chainIds: [] }])
  expect(await ask('eth_blockNumber')).toEqual(refusal(4100, 'no account or no chain'))
})

test('pairing a name again warns, and voids the old credential only on a yes', async () => {
  const { wallet, pair, ask, askToPair, card } = await pairedWallet()
  const next = `0x${'22'.repeat(32)}`
  expect(await askToPair('bot')).toEqual({ result: null })
  expect(await askToPair('BOT', next)).toEqual(refusal(-32602, 'that spelling'))
  const rejected = askToPair('bot', next)
  const { id } = await card()
  await expect(wallet.send('prompt.accept', { id, chainIds: [] })).rejects.toThrow('at least one chain')
  await wallet.send('queue.reject', { id })
  expect(await rejected).toEqual(refusal(4001))
  expect(await ask('eth_chainId')).toEqual({ result: '0x7' })

  expect((await pair('bot', {}, next)).warnings).toHaveLength(1)
  expect(await ask('eth_chainId')).toEqual(refusal(4100))
  expect(await ask('eth_chainId', [], { credential: next })).toEqual({ result: '0x7' })
})

test('only four requests to pair wait, and each goes with its client', async () => {
  const { wallet, askToPair, card } = await pairedWallet()
  const asked = ['a', 'b', 'c', 'd', 'e', 'f'].map((name) => askToPair(name))
  expect(await Promise.all(asked.slice(4))).toEqual([refusal(-32005), refusal(-32005)])
  await eventually(async () => expect((await card()).waiting).toHaveLength(4))
  for (const each of asked) each.hangUp()
  await eventually(async () => expect(await wallet.send('queue.view')).toBeNull())
})

test('ticked protocols join the book on the granted chains, and rename nothing', async () => {
  for (const { id } of defaultChains) {
    expect(protocolsOn(id).map(({ address }) => getAddress(address) === address)).toEqual([true, true, true, true])
  }
  const wallet = await newWallet()
  const [router] = protocolsOn(1)
  await wallet.send('book.add', { entries: [{ ...router, name: 'Mine' }] })
  const { pair } = await bridgeTo(wallet)
  await pair('plain')
  expect(await wallet.send('book.list')).toHaveLength(1)
  await pair('bot', { chainIds: [1, 10], protocols: ['Uniswap V2 Router', 'Unknown'] })
  expect(await wallet.send('book.list')).toEqual([{ ...router, name: 'Mine' }, protocolsOn(10)[0]])
})

test('a backup holds no agent: a restore revives none, and a merge or a reset ends none', async () => {
  const { wallet, pair, ask } = await pairedWallet()
  await pair('gone')
  const { file } = await wallet.sendAs(password, 'backup.create')
  await wallet.send('agents.revoke', { name: 'gone' })
  await wallet.sendAs(password, 'backup.merge', { file, password })
  await wallet.sendAs(password, 'backup.resetUnreadable')
  expect(await ask('eth_chainId', [], { agent: 'gone' })).toEqual(refusal(4100))
  expect(await ask('eth_chainId')).toEqual({ result: '0x7' })

  const restored = await newProfile()
  await restored.send('backup.restore', { file, password })
  expect((await restored.send('agents.list')).agents).toEqual([])
})

test('with no host, the wallet tries once, or for two minutes after a page opens, and leaves no timer', async () => {
  const wallet = await newWallet()
  const connectNative = vi.spyOn(fakeBrowser.runtime, 'connectNative').mockImplementation(() => ({
    postMessage() {},
    onMessage: { addListener() {} },
    onDisconnect: { addListener: queueMicrotask },
  }))
  const { linkToHost, bridgeAlarm } = await import('../../../lib/api/bridge/link.ts')
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  onTestFinished(() => void vi.useRealTimers())
  const link = linkToHost(Promise.resolve())
  async function triesAfter(start) {
    connectNative.mockClear()
    start()
    // Each try reads the database, and so ends before a later read does.
    const settled = () => wallet.dump().then(wallet.dump)
    for (await settled(); vi.getTimerCount() > 0 && connectNative.mock.calls.length < 200; await settled()) {
      vi.runOnlyPendingTimers()
    }
    return connectNative.mock.calls.length
  }
  expect(await triesAfter(link.connect)).toBe(1)
  expect(await triesAfter(link.search)).toBe(81)
  expect(await fakeBrowser.alarms.get(bridgeAlarm)).toBeUndefined()
})
