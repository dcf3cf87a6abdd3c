import { readFile } from 'node:fs/promises'
import { toHex } from 'viem'
import { vi } from 'vitest'
import { createClient, openBuilder } from '../../../lib/sdk/index.ts'
import { startChain } from '../../support/chain.js'
import { installV3 } from '../../support/protocols.js'
import { newWallet, password } from '../keys/support.js'

export const site = 'https://app.example'

const { fetch } = globalThis
vi.stubGlobal('fetch', async (url, options) =>
  url.startsWith('/')
    ? new Response(await readFile(new URL(`../../../dist/extension${url}`, import.meta.url)))
    : fetch(url, options),
)

/** The wallet's own worker code in this process, on a real chain, with one site that is held to an agent's rules. */
export async function startWallet(chain, book = []) {
  const wallet = await newWallet()
  const rules = { known_addresses_only: true, allow_unlimited_grants: false, max_slippage_bps: 100 }
  await wallet.send('chains.replace', { chains: [{ id: chain.id, name: 'Anvil', rpcUrls: [chain.url] }] })
  await wallet.sendAs(password, 'policy.set', { policy: { version: 1, sites: rules } })
  await wallet.send('book.add', {
    entries: [...chain.addressBook, ...book.map((entry) => ({ chain_id: chain.id, ...entry }))],
  })
  await wallet.send('sites.connect', { origin: site })
  const { handle } = await import('../../../lib/api/requester/handle.ts')
  const { toErrorJson } = await import('../../../lib/core/action/refusal.ts')
  const request = (asked) =>
    handle(site, crypto.randomUUID(), JSON.stringify(asked)).catch((error) => Promise.reject(toErrorJson(error)))
  const entries = async () => Object.values((await wallet.dump()).journal).map(({ line }) => JSON.parse(line))
  return { ...wallet, client: createClient({ request }), entries }
}

/** Uniswap V2 and V3, a wallet, and `open` for a builder with the wallet's address book as its directory. */
export async function startDesk() {
  const chain = await startChain()
  const v3 = await installV3(chain)
  const book = [
    { name: 'Uniswap V3 Router', address: v3.router.address },
    { name: 'Alice', address: chain.accounts[1] },
  ]
  const wallet = await startWallet(chain, book)
  const directory = [...chain.addressBook, ...book].map(({ name, address }) => ({ name, address }))
  return {
    chain,
    v3,
    wallet,
    directory,
    open: (options) => openBuilder(wallet.client, { directory, ...options }),
    async learn(name, address) {
      directory.push({ name, address })
      await wallet.send('book.add', { entries: [{ chain_id: chain.id, name, address }] })
    },
    /** Mines the calls behind the wallet's back, to see what they really do. */
    async mine({ account: from, calls }) {
      for (const { target: to, value, calldata: data } of calls)
        await chain.send({ from, to, data, value: toHex(BigInt(value)), gas: toHex(1e6) })
    },
  }
}
