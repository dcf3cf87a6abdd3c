import type { TypedData as KitTypedData, Signature } from '@ledgerhq/device-signer-kit-ethereum'
import { bytesToHex, concatHex, type Hex, hexToBytes, numberToHex, parseTransaction, size } from 'viem'
import type { TypedData } from '../../../lib/core/action/hash.ts'
import { typedDataHashes } from '../../../lib/core/card/device.ts'
import type { SigningProps } from '../props.ts'
import { failWith, LedgerFailure, type Reasons } from './failures.ts'
import { kitPath, type Ledger, outputOf } from './kit.ts'
import { type Task, withLedger } from './session.ts'
import { canKitSend } from './typed-data.ts'

type Request = Pick<SigningProps['request'], 'account' | 'device' | 'step'>
type Step = Request['step']

/** The app was found open a moment ago. */
const options = { skipOpenApp: true }

/** The worker finds `v` by recovery, so only `r` and `s` are passed on. */
const joined = ({ r, s }: Signature) => concatHex([r, s])

const byte = (value: number) => numberToHex(value, { size: 1 })

function encodePath(path: string): Hex {
  const indexes = path.split('/').slice(1)
  const encode = (index: string) => Number.parseInt(index, 10) + (index.endsWith("'") ? 2 ** 31 : 0)
  return concatHex([byte(indexes.length), ...indexes.map((index) => numberToHex(encode(index), { size: 4 }))])
}

async function signTypedData(ledger: Ledger, path: string, typedData: TypedData): Promise<Hex> {
  const { domainHash, messageHash } = typedDataHashes(typedData)
  if (!messageHash) throw new LedgerFailure('domainOnly')
  if (canKitSend(typedData)) {
    return joined(await outputOf(ledger.signer.signTypedData(kitPath(path), typedData as KitTypedData, options)))
  }
  // SIGN ETH EIP 712 in its first form, which takes the two hashes. It answers with v, r and s.
  const data = concatHex([encodePath(path), domainHash, messageHash])
  return bytesToHex((await ledger.exchange(concatHex(['0xe00c0000', byte(size(data)), data]))).subarray(1))
}

async function sign(ledger: Ledger, path: string, step: Step): Promise<Hex> {
  const { signer } = ledger
  switch (step.kind) {
    case 'transaction':
      return joined(await outputOf(signer.signTransaction(kitPath(path), hexToBytes(step.unsigned), options)))
    case 'authorization':
      return joined(
        await outputOf(signer.signDelegationAuthorization(kitPath(path), step.chainId, step.address, step.nonce)),
      )
    case 'text':
      return joined(await outputOf(signer.signMessage(kitPath(path), hexToBytes(step.bytes), options)))
    case 'typedData':
      return signTypedData(ledger, path, step.typedData)
  }
}

/** GET APP CONFIGURATION answers with a byte of flags and the three parts of the version. */
async function readApp(ledger: Ledger) {
  const [flags = 0, major = 0, minor = 0] = await ledger.exchange('0xe006000000')
  return { allowsBlindSigning: (flags & 1) === 1, isAtLeast: (least: number) => major > 1 || minor >= least }
}

/** The x of the first version 1.x of the Ethereum app that can sign this step. */
function leastVersion(step: Step): number {
  if (step.kind === 'transaction') return { legacy: 0, eip1559: 9, eip7702: 17 }[step.type]
  return { text: 0, typedData: 5, authorization: 17 }[step.kind]
}

function reasonsFor(step: Step, allowsBlindSigning: boolean): Reasons {
  // With the setting off, older versions answer as they do when the owner rejects.
  if (step.kind === 'authorization') return { '6980': 'upgradeOff', '6985': 'upgradeRefused' }
  if (step.kind === 'text') return { '6a80': 'tooLong', '6a84': 'tooLong' }
  // The app has no status word of its own for blind signing, and calls the request invalid.
  const isBlind = step.kind === 'typedData' || parseTransaction(step.unsigned).data !== undefined
  return isBlind && !allowsBlindSigning ? { '6a80': 'blindSigningOff' } : {}
}

/** Has the Ledger that holds the account sign one step. `onAsking` is called just before the device is asked. */
export function signStep(task: Task, { account, device, step }: Request, onAsking: () => void): Promise<Hex> {
  return withLedger({ ...task, holding: { address: account, signer: device }, isUrgent: true }, async (ledger) => {
    const app = await readApp(ledger)
    if (!app.isAtLeast(leastVersion(step))) throw new LedgerFailure('oldApp')
    onAsking()
    return sign(ledger, device.path, step).catch(failWith(reasonsFor(step, app.allowsBlindSigning)))
  })
}
