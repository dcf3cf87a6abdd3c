import type { Hex } from 'viem'
import { parse } from '../../../core/action/parse.ts'
import { isAssertionOf, type Passkey, passkeyProofSchema } from '../../../core/action/passkey.ts'
import { bytes } from '../../../core/action/primitives.ts'
import { invalidParams } from '../../../core/action/rpc-error.ts'
import { z } from '../../../core/action/zod.ts'
import { confirmSettings, listUnconfirmed } from '../../../keys/confirmed-settings.ts'
import {
  addPasskey,
  enrol,
  findTypedSecret,
  putUnderPasskeys,
  removeFromPasskeys,
  removePasskey,
} from '../../../keys/passkeys.ts'
import { parseSecret, typedSecret } from '../../../keys/secret-input.ts'
import { changeVault } from '../../../keys/vault.ts'
import { read, type Writer } from '../../../storage/database.ts'
import { append } from '../../../storage/journal/journal.ts'
import { displayName } from '../../../storage/settings/book.ts'
import { advanceVersion } from '../../../storage/settings/commit.ts'
import { listDamagedVaults } from '../../../storage/settings/damaged.ts'
import { accountsUnderPasskey, passkeyState, publicPasskeys, requireVault } from '../../../storage/vault.ts'
import { command, guarded, noParams, query } from '../message.ts'

const newPasskey = z.strictObject({ name: z.string(), public_key: bytes, proof: passkeyProofSchema })
const secretParams = z.strictObject({ secret: typedSecret })

/** A new passkey proves that it works by signing its own public key as the challenge. */
function passkeyOf({ name, public_key, proof }: z.output<typeof newPasskey>): Passkey {
  const passkey = { id: proof.id, name: parse(displayName, name, 'Name'), public_key, origin: location.origin }
  if (isAssertionOf(passkey, proof, public_key)) return passkey
  throw invalidParams('The new passkey did not answer as it should, so it was not added.')
}

function requirePasskeyKey(passkeyKey: Hex | undefined): Hex {
  if (passkeyKey) return passkeyKey
  throw invalidParams('This wallet has no passkey yet. Set one up first.')
}

/** Advancing the policy version voids open cards, because each card states whether it needs a passkey. */
async function recordChange(writer: Writer): Promise<void> {
  await advanceVersion(writer, 'all')
  await append(writer, { event: 'passkeys_changed', ...passkeyState(await requireVault(writer)) })
}

export const passkeyMessages = {
  'passkeys.list': query('unlocked', noParams, () =>
    read(async (reader) => {
      const vault = await requireVault(reader)
      return {
        passkeys: publicPasskeys(vault),
        accounts: vault.accounts,
        underPasskey: accountsUnderPasskey(vault),
        hasVaultAside: (await listDamagedVaults(reader)).length > 0,
      }
    }),
  ),
  /** Checks the name and secret before a passkey is created, so that a typo does not leave an unused passkey behind. */
  'passkeys.rehearse': command('password', secretParams.extend({ name: z.string() }), async ({ name, secret }) => {
    parse(displayName, name, 'Name')
    findTypedSecret(await read(requireVault), await parseSecret(secret))
  }),
  'passkeys.enrol': command('password', newPasskey.extend(secretParams.shape), async ({ secret, ...made }) =>
    confirmSettings(await changeVault(enrol(passkeyOf(made), made.proof.prf, await parseSecret(secret)), recordChange)),
  ),
  'passkeys.add': guarded('unlocked', newPasskey, (made, key) =>
    changeVault(addPasskey(passkeyOf(made), made.proof.prf, requirePasskeyKey(key)), recordChange),
  ),
  'passkeys.remove': guarded('password', z.strictObject({ id: bytes }), ({ id }) =>
    changeVault(removePasskey(id), recordChange),
  ),
  'passkeys.protect': guarded('unlocked', secretParams, async ({ secret }, key) =>
    changeVault(putUnderPasskeys(await parseSecret(secret), requirePasskeyKey(key)), recordChange),
  ),
  'passkeys.release': command('password', secretParams, async ({ secret }) =>
    changeVault(removeFromPasskeys(await parseSecret(secret)), recordChange),
  ),
  'passkeys.listUnconfirmed': guarded('unlocked', noParams, (_, key) => listUnconfirmed(requirePasskeyKey(key))),
  'passkeys.confirm': guarded('unlocked', z.strictObject({ fingerprints: z.array(z.string()) }), (shown, key) => {
    const seen = new Set(shown.fingerprints)
    return confirmSettings(requirePasskeyKey(key), ({ fingerprint }) => !seen.has(fingerprint))
  }),
}
