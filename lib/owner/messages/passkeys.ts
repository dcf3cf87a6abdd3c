import type { Hex } from 'viem'
import { isAssertionOf } from '../../action/assertion.ts'
import { parse } from '../../action/parse.ts'
import { type Passkey, passkeyProofSchema } from '../../action/passkey.ts'
import { bytes } from '../../action/primitives.ts'
import { invalidParams } from '../../action/rpc-error.ts'
import { z } from '../../action/zod.ts'
import { append } from '../../journal/journal.ts'
import { displayName } from '../../settings/book.ts'
import { advanceVersion } from '../../settings/commit.ts'
import { confirmSettings, listUnconfirmed } from '../../settings/confirmed.ts'
import { listDamagedVaults } from '../../settings/damaged.ts'
import { read, type Writer } from '../../store/database.ts'
import { changeVault } from '../../vault/change.ts'
import { addPasskey, enrol, protect, provenBy, release, removePasskey } from '../../vault/passkeys.ts'
import { accountsUnderPasskey, passkeyState, withoutSeals } from '../../vault/protection.ts'
import { requireVault } from '../../vault/record.ts'
import { parseSecret, typedSecret } from '../../vault/typed-secret.ts'
import { command, guarded, nothing, query } from '../message.ts'

const created = z.strictObject({ name: z.string(), public_key: bytes, proof: passkeyProofSchema })
const typed = z.strictObject({ secret: typedSecret })

/** A new passkey's first answer is to its own public key. */
function passkeyOf({ name, public_key, proof }: z.output<typeof created>): Passkey {
  const passkey = { id: proof.id, name: parse(displayName, name, 'Name'), public_key, origin: location.origin }
  if (isAssertionOf(passkey, proof, public_key)) return passkey
  throw invalidParams('The new passkey did not answer as it should, so it was not added.')
}

function needed(passkeyKey: Hex | undefined): Hex {
  if (passkeyKey) return passkeyKey
  throw invalidParams('This wallet has no passkey yet. Set one up first.')
}

/** An open card says whether it needs a passkey, so it is void. */
async function noteChange(writer: Writer): Promise<void> {
  await advanceVersion(writer, 'all')
  await append(writer, { event: 'passkeys_changed', ...passkeyState(await requireVault(writer)) })
}

export const passkeyMessages = {
  'passkeys.list': query('unlocked', nothing, () =>
    read(async (reader) => {
      const vault = await requireVault(reader)
      return {
        passkeys: withoutSeals(vault),
        accounts: vault.accounts,
        underPasskey: accountsUnderPasskey(vault),
        hasVaultAside: (await listDamagedVaults(reader)).length > 0,
      }
    }),
  ),
  /** Changes nothing. It spares the owner a new passkey that a mistyped phrase would leave unused. */
  'passkeys.rehearse': command('password', typed.extend({ name: z.string() }), async ({ name, secret }) => {
    parse(displayName, name, 'Name')
    provenBy(await read(requireVault), await parseSecret(secret))
  }),
  'passkeys.enrol': command('password', created.extend(typed.shape), async ({ secret, ...made }) =>
    confirmSettings(await changeVault(enrol(passkeyOf(made), made.proof.prf, await parseSecret(secret)), noteChange)),
  ),
  'passkeys.add': guarded('unlocked', created, (made, key) =>
    changeVault(addPasskey(passkeyOf(made), made.proof.prf, needed(key)), noteChange),
  ),
  'passkeys.remove': guarded('password', z.strictObject({ id: bytes }), ({ id }) =>
    changeVault(removePasskey(id), noteChange),
  ),
  'passkeys.protect': guarded('unlocked', typed, async ({ secret }, key) =>
    changeVault(protect(await parseSecret(secret), needed(key)), noteChange),
  ),
  'passkeys.release': command('password', typed, async ({ secret }) =>
    changeVault(release(await parseSecret(secret)), noteChange),
  ),
  'passkeys.listUnconfirmed': guarded('unlocked', nothing, (_, key) => listUnconfirmed(needed(key))),
  'passkeys.confirm': guarded('unlocked', z.strictObject({ fingerprints: z.array(z.string()) }), (shown, key) => {
    const seen = new Set(shown.fingerprints)
    return confirmSettings(needed(key), ({ fingerprint }) => !seen.has(fingerprint))
  }),
}
