import { type Address, bytesToHex, type Hex, hexToBytes, stringToBytes } from 'viem'
import type { Device } from '../../../lib/core/action/device.ts'
import type { DeviceStep } from '../../../lib/core/action/device-steps.ts'
import type { Json } from '../../../lib/core/action/json.ts'
import { invalidParams } from '../../../lib/core/action/rpc-error.ts'
import { cborBytes, cborMap, readCbor, writeItem, writeMap, writeTag } from './cbor.ts'
import { typedDataJson } from './typed-data.ts'
import type { Resource, Wanted } from './ur.ts'

// ERC-4527's eth-sign-request, and the eth-signature that answers it.

export type SignRequest = {
  /** A UUID, which the device repeats in its answer. */
  request: string
  account: Address
  chainId: number
  device: Extract<Device, { kind: 'qr' }>
  step: Exclude<Json<DeviceStep>, { kind: 'authorization' }>
}

const tags = { uuid: 37, keypath: 304 }
const dataTypes = { legacyTransaction: 1, typedData: 2, personalMessage: 3, typedTransaction: 4 }

function signDataOf(step: SignRequest['step']): [dataType: number, data: Uint8Array] {
  if (step.kind === 'text') return [dataTypes.personalMessage, hexToBytes(step.bytes)]
  if (step.kind === 'typedData') return [dataTypes.typedData, stringToBytes(typedDataJson(step.typedData))]
  return [step.type === 'legacy' ? dataTypes.legacyTransaction : dataTypes.typedTransaction, hexToBytes(step.unsigned)]
}

function keypathOf({ path, fingerprint }: SignRequest['device']): Uint8Array {
  const levels = path.split('/').slice(1)
  const fields = new Map<number, unknown>()
  fields.set(
    1,
    levels.flatMap((level) => [Number.parseInt(level, 10), level.endsWith("'")]),
  )
  // The standard forbids a fingerprint of zero, which stands for a device that gave none.
  if (Number(fingerprint) !== 0) fields.set(2, Number(fingerprint))
  return writeItem(fields)
}

/** The ERC's text also puts a tag on the data type. Its reference library, which devices follow, writes none. */
export function writeSignRequest({ request, account, chainId, device, step }: SignRequest): Resource {
  const [dataType, data] = signDataOf(step)
  const cbor = writeMap([
    [1, writeTag(tags.uuid, writeItem(hexToBytes(`0x${request.replaceAll('-', '')}`)))],
    [2, writeItem(data)],
    [3, writeItem(dataType)],
    [4, writeItem(chainId)],
    [5, writeTag(tags.keypath, keypathOf(device))],
    [6, writeItem(hexToBytes(account))],
    [7, writeItem('Countersign')],
  ])
  return { type: 'eth-sign-request', cbor }
}

const wayOut = 'Sign on the device, and scan the code that it then shows.'

export const signatureCode: Wanted = {
  types: ['eth-signature'],
  refusal(type) {
    if (type === 'eth-sign-request') return `This code is the request, and not its signature. ${wayOut}`
    return `This ${type ? `is a code of the type “${type}”, which` : 'QR code'} is not an Ethereum signature. ${wayOut}`
  },
}

const answer = cborMap(
  { request: 1, signature: 2 },
  {
    request: cborBytes.refine(({ length }) => length === 0 || length === 16).optional(),
    // After r and s comes v, which takes up to 8 bytes in a legacy transaction of a chain with a large id.
    signature: cborBytes.refine(({ length }) => length >= 64 && length <= 72),
  },
)

/** `request` is absent if the device did not repeat the request's id. */
export function readSignature({ cbor }: Resource): { request: string | undefined; signature: Hex } {
  const read = readCbor(answer, cbor)
  if (!read) throw invalidParams(`This code holds no signature that Countersign can read. ${wayOut}`)
  const id = read.request?.length ? bytesToHex(read.request) : undefined
  return {
    request: id?.replace(/^0x(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'),
    signature: bytesToHex(read.signature),
  }
}
