import { beforeAll, expect, test } from 'vitest'
import { resolveName } from '../../../lib/portfolio/ens.ts'
import { deployEns } from '../../support/ens.js'
import { stageChain } from './support.js'

const ethereum = stageChain({ chainId: 1 })
const bare = stageChain()
// Has no RPC: a name is never looked up there.
const base = { id: 8453, name: 'Base', rpcUrls: [] }
const resolve = (name, chain = ethereum.settings) => resolveName(name, chain, [base, ethereum.settings])
let people

beforeAll(async () => {
  const { chain } = ethereum
  people = chain.accounts
  const ens = await deployEns(chain)
  await ens.setAddress('plain.eth', people[1])
  await ens.setAddress('💎.eth', people[1])
  await ens.setAddress('both.eth', people[1])
  await ens.setAddress('both.eth', people[2], 0x80000000 + 8453)
  await ens.setAddress('both.eth', people[3], 0x80000000)
  await ens.setAddress('safe.eth', chain.addresses.router)
  await ens.setAddress('base-only.eth', people[2], 0x80000000 + 8453)
  await ens.setAddress('short.eth', '0x1234', 0x80000000 + 8453)
  await ens.moveOffChain('away.eth')
})

test.each([
  ['plain.eth', 'plain.eth'],
  ['Plain.ETH', 'plain.eth'],
  ['ｐｌａｉｎ.eth', 'plain.eth'],
  ['💎\ufe0f.eth', '💎.eth'],
])('normalises and resolves %s', async (typed, name) => {
  expect(await resolve(typed)).toEqual({ name, address: people[1] })
})

test.each([
  ['pl\u0430in.eth', 'not a valid ENS name'],
  ['plain..eth', 'not a valid ENS name'],
  [`${'a'.repeat(300)}.eth`, 'too long'],
  ['nobody.eth', 'nobody.eth has no address'],
  ['base-only.eth', 'has no address'],
  ['away.eth', 'off the chain'],
])('refuses %s', (typed, words) => expect(resolve(typed)).rejects.toThrow(words))

test('another chain gets its own record, then the default one, and only then that of Ethereum', async () => {
  expect(await resolve('both.eth', base)).toEqual({ name: 'both.eth', address: people[2] })
  expect(await resolve('both.eth', { ...base, id: 10 })).toEqual({ name: 'both.eth', address: people[3] })
  expect(await resolve('plain.eth', base)).toMatchObject({
    address: people[1],
    caution: expect.stringContaining('no address for Base'),
  })
  await expect(resolve('safe.eth', base)).rejects.toThrow('is a contract')
  await expect(resolve('short.eth', base)).rejects.toThrow('has no address')
})

test('says so when no chain of the wallet has ENS', async () => {
  await expect(resolveName('plain.eth', base, [base])).rejects.toThrow('Add that chain in Settings')
  await expect(resolve('plain.eth', bare.settings)).rejects.toThrow('Anvil has no ENS')
})

test('every RPC that answers must give the same address', async () => {
  const [first, second] = ethereum.proxies
  const digits = (address) => address.slice(2).toLowerCase()
  second.rewrite('eth_call', (data) => data.replace(digits(people[1]), digits(people[4])))
  await expect(resolve('plain.eth')).rejects.toThrow('disagree about the address of plain.eth')
  second.down()
  expect((await resolve('plain.eth')).address).toBe(people[1])
  first.fail('eth_call')
  await expect(resolve('plain.eth')).rejects.toThrow('No RPC of Anvil answered')
})
