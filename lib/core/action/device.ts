import { bytes, mustBe } from './primitives.ts'
import { z } from './zod.ts'

// Where the key of an account is, if the wallet does not hold it. None of this is secret.

/** A BIP-32 path, such as m/44'/60'/0'/0/0. */
export const derivationPath = z
  .string(mustBe('a derivation path'))
  .regex(/^m(\/(0|[1-9]\d{0,9})'?){1,10}$/, "must be a derivation path, such as m/44'/60'/0'/0/0")
  .refine((path) => path.match(/\d+/g)?.every((index) => Number(index) < 2 ** 31), 'has an index that is too large')

export const deviceSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('ledger'), path: derivationPath }),
  z.strictObject({
    kind: z.literal('qr'),
    path: derivationPath,
    /** Of the device's master key. A device answers only a request that names its own. */
    fingerprint: bytes.refine((hex) => hex.length === 10, 'must be 4 bytes'),
    /** What the device calls itself, which is foreign text. */
    model: z.string().max(64).optional(),
  }),
])

export type Device = z.output<typeof deviceSchema>

/** The wallet holds the key of a `phrase` or `key` account, and nobody is known to hold that of a `watch` account. */
export type SignerKind = 'phrase' | 'key' | Device['kind'] | 'watch'

/** An EIP-7702 authorisation turns the guard on or off. ERC-4527 has no request for one. */
export const signsAuthorizations = (kind: SignerKind | undefined) => kind !== 'qr' && kind !== 'watch'

export const isDeviceKind = (kind: SignerKind | undefined): kind is Device['kind'] => kind === 'ledger' || kind === 'qr'

/** Where an account's key is, as the journal and the preview of a backup say it. */
export const signerPlaces: Record<SignerKind, string> = {
  phrase: 'Its recovery phrase',
  key: 'Its private key',
  ledger: 'On a Ledger',
  qr: 'On a QR signer',
  watch: 'Watch-only',
}
