import { readFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { describe, expect, onTestFinished, test } from 'vitest'
import { defaultChains } from '../../lib/storage/settings/default-chains.ts'
import { newProfile, password } from '../support/hosted.js'
import { softPasskey } from '../support/soft-passkey.js'
import { fromText, load } from './support.js'

const sampleOf = (release) => fromText(gunzipSync(readFileSync(new URL(`chains/${release}.json.gz`, import.meta.url))))
const withId = (chains, wanted) => chains.find(({ id }) => id === wanted)

/** A profile that cannot reach the default RPCs, from a sample's database or else from a backup. */
async function open({ database, backup, authenticator }) {
  const wallet = newProfile({ database: database && (await load(database)) })
  wallet.machine.onFetch = () => Promise.reject(new TypeError('A default RPC must not be contacted.'))
  onTestFinished(wallet.close)
  await (database
    ? wallet.owner('vault.unlock', { password })
    : wallet.owner('backup.restore', { file: backup, password }))
  const confirm = (...message) => softPasskey('Key', authenticator).confirm(wallet, ...message)
  return {
    ...wallet,
    confirm,
    chains: async () => (await wallet.owner('chains.list')).chains,
    unconfirmed: async () => (await confirm('passkeys.listUnconfirmed')).map(({ value }) => value.split(' ')[0]),
  }
}

/** Base has the owner's own RPC, Optimism is renamed, and Polygon is removed. */
const upgraded = ({ chains }) =>
  chains.map((chain) => ([8453, 10].includes(chain.id) ? chain : withId(defaultChains, chain.id)))

test('each default chain has three RPCs of different operators', () => {
  const operatorOf = (url) => new URL(url).hostname.split('.').at(-2)
  for (const { rpcUrls } of defaultChains) expect(new Set(rpcUrls.map(operatorOf)).size).toBe(3)
  expect(defaultChains.flatMap(({ rpcUrls }) => rpcUrls)).not.toContain('https://sepolia.drpc.org')
})

describe.each(['0.1.0', '0.2.0'])('the chains that %s stored', (release) => {
  const { untouched, edited } = sampleOf(release)

  test("are today's defaults if the owner never opened them, and need no new confirmation", async () => {
    const wallet = await open(untouched)
    expect(await wallet.chains()).toEqual(defaultChains)
    expect(await wallet.unconfirmed()).toEqual([])
  })

  test("keep the owner's edits, which stay confirmed", async () => {
    const wallet = await open(edited)
    expect(await wallet.chains()).toEqual(upgraded(edited))
    expect(await wallet.unconfirmed()).toEqual([])
  })

  test('are upgraded in the same way from a backup', async () => {
    const wallet = await open({ ...edited, database: undefined })
    expect(await wallet.chains()).toEqual(upgraded(edited))
    expect(await wallet.unconfirmed()).toEqual([])
  })
})

test.each([
  ["the defaults in place of the owner's edits", 1, 'untouched', ['Base', 'Optimism', 'Polygon']],
  ['the former defaults back', 2, 'edited', ['Ethereum', 'Arbitrum', 'Sepolia']],
])('a script that puts %s is noticed', async (_, version, source, noticed) => {
  const sample = sampleOf('0.2.0')
  const wallet = await open(sample.edited)
  await wallet.put('records', { version, chains: sample[source].chains }, 'chains')
  expect(await wallet.unconfirmed()).toEqual(noticed)
})

test('an owner who now chooses the former RPCs keeps them, in a backup too', async () => {
  const { untouched } = sampleOf('0.2.0')
  const wallet = await open(untouched)
  await wallet.confirm('chains.replace', { chains: untouched.chains })
  const { file: backup } = await wallet.confirm('backup.create', {}, password)
  for (const each of [wallet, await open({ backup, authenticator: untouched.authenticator })]) {
    expect(await each.chains()).toEqual(untouched.chains)
    expect(await each.unconfirmed()).toEqual([])
  }
})
