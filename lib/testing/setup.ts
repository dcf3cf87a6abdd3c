import type { LaunchOptions, ViewportSize } from '@playwright/test'
import { type DecoderFiles, importDecoders } from './operations.ts'
import type { OwnerCall } from './owner.ts'

export type AddressEntry = { chain_id: number; address: string; name: string }

export type WalletOptions = DecoderFiles & {
  /** Default: anvil's well-known phrase. */
  mnemonic?: string
  password?: string
  /** The only chains; the first is active. Default: anvil on 127.0.0.1:8545. */
  chains?: { id: number; name: string; rpcUrls: string[]; currency?: { symbol: string; decimals: number } }[]
  addressBook?: AddressEntry[]
  policy?: object
  /** Origins that skip the connect prompt. */
  connected?: string[]
  /** This folder is kept after `close`. A wallet already in it is unlocked, and keeps the settings not given here. */
  profileDir?: string
  headless?: boolean
  /** The size of a site's pages, or null for that of the browser's window. Default: the test's `viewport`, if any. */
  viewport?: ViewportSize | null
  /** Playwright's launch options. `args` are added to the fixture's own. */
  launchOptions?: LaunchOptions
}

const optionNames =
  'mnemonic password chains addressBook policy abis descriptors connected profileDir headless viewport launchOptions'
const anvilPhrase = 'test test test test test test test test test test test junk'
const anvilChain = { id: 31337, name: 'Anvil', rpcUrls: ['http://127.0.0.1:8545'] }

/** Refuses unknown options, because an ignored option would make a test pass or fail for the wrong reason. */
export function checkOptions(options: WalletOptions): void {
  const unknown = Object.keys(options).find((name) => !optionNames.split(' ').includes(name))
  if (unknown) throw new Error(`"${unknown}" is not a wallet option. The options are: ${optionNames}.`)
}

async function requirePhraseInWallet(call: OwnerCall, mnemonic: string) {
  const { mnemonicToAccount } = await import('viem/accounts')
  const first = mnemonicToAccount(mnemonic.trim().toLowerCase().split(/\s+/).join(' ')).address
  const { accounts } = await call('accounts.list')
  if (!accounts.some(({ address }) => address === first)) {
    throw new Error('profileDir holds a wallet with another phrase. Leave out mnemonic, or use an empty folder.')
  }
}

export async function setUp(call: OwnerCall, options: WalletOptions, password: string): Promise<void> {
  const { mnemonic, addressBook = [], policy, connected = [] } = options
  const isNew = (await call('vault.status')).state === 'absent'
  if (isNew) await call('vault.create', { password, secret: { kind: 'phrase', phrase: mnemonic ?? anvilPhrase } })
  else await call('vault.unlock', { password })
  if (!isNew && mnemonic) await requirePhraseInWallet(call, mnemonic)

  const chains = options.chains ?? (isNew ? [anvilChain] : undefined)
  if (chains) await call('chains.replace', { chains })
  if (addressBook.length > 0) await call('book.add', { entries: addressBook })
  await importDecoders(call, options, password)
  if (policy) await call('policy.set', { policy }, password)
  for (const origin of connected) await call('sites.connect', { origin: new URL(origin).origin })
}
