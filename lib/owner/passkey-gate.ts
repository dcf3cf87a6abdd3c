import { type Hex, keccak256, stringToHex } from 'viem'
import type { PasskeyProof } from '../action/passkey.ts'
import { codes, RpcError } from '../action/rpc-error.ts'
import { confirming } from '../settings/confirmed.ts'
import { now } from '../store/clock.ts'
import { read } from '../store/database.ts'
import { openPasskeyKey } from '../vault/passkeys.ts'
import { listPasskeys } from '../vault/protection.ts'
import { requireVault } from '../vault/record.ts'
import { randomHex } from '../vault/seal.ts'

// Once a passkey is enrolled, a guarded message is first answered with a challenge, and is run when it comes again
// with the passkey's answer. A challenge is for one message with its very params, and is good once.

export type Challenge = { challenge: Hex; passkeys: Hex[] }

const lifetimeMs = 5 * 60_000

/** In memory, where no page can write. A page that waits for the authenticator keeps the worker awake. */
const issued = new Map<Hex, { challenge: Hex; until: number }>()

function issue(asked: Hex, passkeys: Hex[]): RpcError {
  for (const [key, { until }] of issued) if (until <= now()) issued.delete(key)
  const challenge = randomHex(32)
  issued.set(asked, { challenge, until: now() + lifetimeMs })
  return new RpcError(codes.unauthorized, 'This needs your passkey.', { challenge, passkeys } satisfies Challenge)
}

export async function behindPasskey<Result>(
  message: { type: string; params: unknown },
  proof: PasskeyProof | undefined,
  run: (passkeyKey?: Hex) => Promise<Result>,
): Promise<Result> {
  const passkeys = (await read(listPasskeys)).map(({ id }) => id)
  if (passkeys.length === 0) return run()
  const asked = keccak256(stringToHex(JSON.stringify(message)))
  const { challenge, until = 0 } = issued.get(asked) ?? {}
  if (!proof || !challenge || until <= now()) throw issue(asked, passkeys)
  issued.delete(asked)
  const key = await openPasskeyKey(await read(requireVault), proof, challenge)
  return navigator.locks.request('confirmed settings', () => confirming(key, () => run(key)))
}
