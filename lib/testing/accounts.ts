import { address as addressSchema } from '../core/action/primitives.ts'
import type { OwnerCall } from './owner.ts'

/** A test key, or an address to watch. */
export type NewAccount = { privateKey: string; watch?: never } | { watch: string; privateKey?: never }

async function selectEverywhere(call: OwnerCall, address: string): Promise<void> {
  await call('accounts.select', { address })
  for (const { origin, accounts } of await call('sites.list')) {
    await call('sites.connect', { origin, accounts: [...new Set([address, ...accounts])] })
  }
}

export async function switchAccount(call: OwnerCall, index: number): Promise<`0x${string}`> {
  const { address } = await call('accounts.derive', { index })
  await selectEverywhere(call, address)
  return address
}

const signerKindOf = async (call: OwnerCall, address: string) =>
  (await call('accounts.list')).accounts.find((each) => each.address === address)?.signer.kind

// No error here quotes its input or keeps a library's error, since either could put a key in a test report.

async function importKey(call: OwnerCall, typed: string) {
  const digits = /^(?:0x)?([0-9a-f]{64})$/i.exec(typed.trim())?.[1]
  if (!digits) throw new Error('addAccount: privateKey must be 64 hex digits, with or without 0x.')
  const address = await import('viem/accounts')
    .then(({ privateKeyToAddress }) => privateKeyToAddress(`0x${digits}`))
    .catch(() => {
      throw new Error('addAccount: that number is not a valid private key.')
    })
  const kind = await signerKindOf(call, address)
  if (kind !== 'key' && kind !== 'phrase') await call('accounts.import', { secret: { kind: 'key', key: digits } })
  return address
}

async function watchAddress(call: OwnerCall, typed: string) {
  const { data: address, error } = addressSchema.safeParse(typed.trim())
  if (!address) throw new Error(`addAccount: watch ${error?.issues[0]?.message}.`)
  if ((await signerKindOf(call, address)) !== 'watch') await call('accounts.watch', { text: address })
  return address
}

export async function addAccount(call: OwnerCall, account: NewAccount): Promise<`0x${string}`> {
  const [[option, text] = [], ...others] = Object.entries(account ?? {}).filter(([, value]) => value !== undefined)
  if ((option !== 'privateKey' && option !== 'watch') || typeof text !== 'string' || others.length > 0)
    throw new Error('addAccount takes either { privateKey } or { watch: address }, with a string as its value.')
  const address = await (option === 'watch' ? watchAddress : importKey)(call, text)
  await selectEverywhere(call, address)
  return address
}
