import { bytesToHex, type Hex, keccak256, stringToHex } from 'viem'
import type { PasskeyProof } from '../../core/action/passkey.ts'
import { codes, RpcError } from '../../core/action/rpc-error.ts'
import { withConfirmation } from '../../keys/confirmed-settings.ts'
import { openPasskeyKey } from '../../keys/passkeys.ts'
import { now } from '../../platform/clock.ts'
import { read } from '../../storage/database.ts'
import { listPasskeys, requireVault } from '../../storage/vault.ts'

// Once a passkey is enrolled, a guarded message is refused with a challenge, and runs when it is sent again with the
// passkey's signature. Each challenge is tied to one message and its exact params, and can be used only once.

export type Challenge = { challenge: Hex; passkeys: Hex[] }

const lifetimeMs = 5 * 60_000

/** Challenges are kept in memory, where no page can write. The page that waits for one keeps the worker awake. */
const challenges = new Map<Hex, { challenge: Hex; expiresAt: number }>()

function issueChallenge(messageHash: Hex, passkeys: Hex[]): RpcError {
  for (const [key, { expiresAt }] of challenges) if (expiresAt <= now()) challenges.delete(key)
  const challenge = bytesToHex(crypto.getRandomValues(new Uint8Array(32)))
  challenges.set(messageHash, { challenge, expiresAt: now() + lifetimeMs })
  return new RpcError(codes.unauthorized, 'This needs your passkey.', { challenge, passkeys } satisfies Challenge)
}

export async function runWithPasskey<Result>(
  message: { type: string; params: unknown },
  proof: PasskeyProof | undefined,
  run: (passkeyKey?: Hex) => Promise<Result>,
): Promise<Result> {
  const passkeys = (await read(listPasskeys)).map(({ id }) => id)
  if (passkeys.length === 0) return run()
  const messageHash = keccak256(stringToHex(JSON.stringify(message)))
  const { challenge, expiresAt = 0 } = challenges.get(messageHash) ?? {}
  if (!proof || !challenge || expiresAt <= now()) throw issueChallenge(messageHash, passkeys)
  challenges.delete(messageHash)
  const key = await openPasskeyKey(await read(requireVault), proof, challenge)
  return navigator.locks.request('confirmed settings', () => withConfirmation(key, () => run(key)))
}
