import { json } from 'node:stream/consumers'
import { toHex } from 'viem'
import { afterAll, beforeEach, expect, test } from 'vitest'
import { serve } from '../../support/server.js'
import { newWallet, password } from '../keys/support.js'

const friend = '0x70997970C51812dc3A010C7d01b50e0d17dc79C8'

// Serves the chain whose id is the path, and has nothing to say at any other path.
const node = await serve(async (request, response) => {
  const { id } = await json(request)
  const chainId = Number(request.url.slice(1).split('/')[0])
  response.end(chainId ? JSON.stringify({ jsonrpc: '2.0', id, result: toHex(chainId) }) : 'Not here')
})
afterAll(() => node.stop())

const rpc = (path) => `${node.url}/${path}`
const typed = (id, change) => ({ id: String(id), name: `Chain ${id}`, symbol: 'ETH', rpcUrls: rpc(id), ...change })
const entry = { chain_id: 1, address: friend }

let wallet
beforeEach(async () => {
  wallet = await newWallet()
  await wallet.send('chains.replace', { chains: [1, 2].map((id) => ({ id, name: `Chain ${id}`, rpcUrls: [rpc(id)] })) })
  await wallet.send('book.add', { entries: [{ ...entry, name: 'Friend' }] })
})

const chains = async () => (await wallet.send('chains.list')).chains

test.each([
  ['policy.set', [1, 2], { policy: { version: 1, sites: { min_witnesses: 2 } } }],
  ['book.addTyped', [2], { ...entry, chain_id: 2, name: 'Friend' }],
  ['book.rename', [1], { ...entry, name: 'Landlord' }],
  ['book.remove', [1], entry],
  ['chains.edit', [2], typed(2, { rpcUrls: rpc('2/other') })],
  ['chains.edit', [], typed(2)],
  ['chains.add', [], typed(3)],
  ['chains.remove', [2], { id: 2 }],
  ['settings.setAutoLock', [], { minutes: 5 }],
  ['accounts.derive', [], {}],
  ['sites.connect', [], { origin: 'https://app.example' }],
  ['backup.create', [], {}],
])('%s advances the policy version of chains %j', async (type, advanced, params) => {
  const before = { 1: await wallet.version(1), 2: await wallet.version(2) }
  await wallet.sendAs(password, type, params)
  const after = { 1: await wallet.version(1), 2: await wallet.version(2) }
  expect([1, 2].filter((id) => before[id] !== after[id])).toEqual(advanced)
})

test.each([
  { id: ' 0x2105 ' },
  { id: '8,453' },
  { name: ' Base ', symbol: ' ETH' },
  { rpcUrls: `\r\n ${rpc('8453/a,b')}\r\n\r\n${rpc(8453)}\u200b\n` },
  { rpcUrls: `${rpc('8453/a,b')}, ${rpc(8453)},` },
  { rpcUrls: `${rpc('8453/a,b')};${rpc(8453)}` },
])('a chain is read as it was meant, %#', async (change) => {
  const rpcUrls = [rpc('8453/a,b'), rpc(8453)]
  await wallet.send('chains.add', typed(8453, { name: 'Base', rpcUrls: rpcUrls.join('\n'), ...change }))
  expect((await chains())[2]).toEqual({ id: 8453, name: 'Base', rpcUrls, currency: { symbol: 'ETH', decimals: 18 } })
})

test.each([
  ['chains.add', /RPC 2 \(.+\) serves chain 4, not chain 3/, typed(3, { rpcUrls: `${rpc(3)} ${rpc(4)}` })],
  ['chains.edit', /RPC 1 \(.+\) did not give its chain ID/, typed(2, { rpcUrls: rpc('silent') })],
  ['chains.add', /already here, as Chain 2/, typed(2)],
  ['chains.edit', /has been removed/, typed(3)],
  ['chains.add', /A chain ID is a whole number/, typed(3, { id: '1.5' })],
  ['chains.add', /RPC 1: must be a URL that starts with https/, typed(3, { rpcUrls: 'localhost:8545' })],
  ['chains.add', /at least one RPC/, typed(3, { rpcUrls: '\n' })],
  ['chains.add', /lists one RPC twice/, typed(3, { rpcUrls: `${rpc(3)} ${rpc(3)}` })],
  ['book.addTyped', /already in the book/, { ...entry, address: friend.slice(2).toLowerCase(), name: 'Again' }],
  ['book.addTyped', /wrong checksum/, { ...entry, address: friend.replace('C5', 'c5'), name: 'Typo' }],
  ['book.rename', /Name: must be at most 64/, { ...entry, name: 'n'.repeat(65) }],
])('%s is refused with %s, and changes nothing', async (type, message, params) => {
  const before = await wallet.dump()
  await expect(wallet.send(type, params)).rejects.toThrow(message)
  expect(await wallet.dump()).toEqual(before)
})

test('an RPC that is down does not stand in the way of adding another, and no URL is journalled', async () => {
  await wallet.send('chains.replace', { chains: [{ id: 1, name: 'One', rpcUrls: [rpc('silent')] }] })
  await wallet.send('chains.edit', typed(1, { rpcUrls: `${rpc('silent')} ${rpc('1/api-key')}` }))
  expect((await chains())[0].rpcUrls).toHaveLength(2)
  expect(JSON.stringify((await wallet.dump()).journal)).not.toContain('api-key')
  await expect(wallet.send('chains.remove', { id: 1 })).rejects.toThrow('the only chain')
})

test('a policy that cannot be read is not the default, and is kept aside when the owner replaces it', async () => {
  await wallet.put('records', 'rubbish', 'policy')
  expect(await wallet.send('policy.get')).toEqual({ policy: null })
  await wallet.sendAs(password, 'policy.set', { policy: { version: 1 } })
  expect(await wallet.send('policy.get')).toEqual({ policy: { version: 1 } })
  expect(Object.values((await wallet.dump()).records)).toContain('rubbish')
})

test('an owner with no backup can reset the records that cannot be read, and only those', async () => {
  const before = await chains()
  for (const name of ['preferences', 'revisions']) await wallet.put('records', 'rubbish', name)
  expect(await wallet.send('backup.damage')).toEqual({ vaultsAside: 0, unreadable: ['preferences', 'revisions'] })
  await wallet.sendAs(password, 'backup.resetUnreadable')
  expect([await wallet.send('settings.get'), await chains()]).toEqual([{ autoLockMinutes: 15 }, before])
  expect(Object.values((await wallet.dump()).records).filter((record) => record === 'rubbish')).toHaveLength(2)
})

test('a page can watch a query, and no command, since that would run again at each change', async () => {
  const { dispatchQuery } = await import('../../../lib/api/owner/dispatch.ts')
  expect((await dispatchQuery({ type: 'vault.status' })).state).toBe('unlocked')
  await expect(dispatchQuery({ type: 'vault.lock' })).rejects.toMatchObject({ code: -32602 })
  expect(await wallet.state()).toBe('unlocked')
})
