import { type Hex, toFunctionSelector, toFunctionSignature } from 'viem'
import { calldata, listOf } from '../../../core/action/primitives.ts'
import { invalidParams } from '../../../core/action/rpc-error.ts'
import { z } from '../../../core/action/zod.ts'
import { breakdownOf } from '../../../core/card/breakdown.ts'
import { readByAbi } from '../../../core/decode/by-abi.ts'
import { parseSignature } from '../../../core/decode/imported/abi.ts'
import { contractSchema, type ImportedDecoder, importedDecoderSchema } from '../../../core/decode/imported/decoder.ts'
import { maxFiles } from '../../../core/decode/imported/files.ts'
import { summaryOf } from '../../../core/decode/imported/summary.ts'
import { fetchVerified } from '../../../signing/look-ups/one-off.ts'
import { read } from '../../../storage/database.ts'
import { requireChain } from '../../../storage/settings/chains.ts'
import { loadDirectory } from '../../../storage/settings/directory.ts'
import { importDecoders, listImportedDecoders, removeDecoders } from '../../../storage/settings/imported-decoders.ts'
import { changeLookUps, lookUpSettings, serverUrl } from '../../../storage/settings/look-ups.ts'
import { command, guarded, noParams, query } from '../message.ts'

/** If a call was refused as unreadable, `calldata` holds that call, and the new decoder must be able to decode it. */
const previewParams = z.strictObject({ contract: contractSchema, calldata: calldata.optional() })
const signatureParams = previewParams.extend({ signature: z.string().max(4096) })

async function decodeWith(decoder: ImportedDecoder, { contract }: z.output<typeof previewParams>, data: Hex) {
  const selector = data.slice(0, 10)
  const item = 'functions' in decoder && decoder.functions.find((each) => toFunctionSelector(each) === selector)
  if (!item) throw invalidParams(`${decoder.name} has no function with this call's selector, ${selector}.`)
  const reading = readByAbi(
    { account: undefined, target: contract.address, value: 0n, calldata: data },
    { item, source: '', voucher: 'owner' },
  )
  if (!reading)
    throw invalidParams(`The call's bytes are not the encoding of the arguments of ${toFunctionSignature(item)}.`)
  // A short signature can be made to match any selector, and would push the real arguments into trailing bytes.
  if (decoder.kind === 'signature' && reading.trailingBytes > 0) {
    throw invalidParams(`${toFunctionSignature(item)} leaves ${reading.trailingBytes} bytes of the call unexplained.`)
  }
  const chain = await requireChain(contract.chainId)
  return breakdownOf({ currency: chain.currency, directory: await loadDirectory(chain.id), tokens: new Map() }, reading)
}

async function preview(decoder: ImportedDecoder, params: z.output<typeof previewParams>) {
  return { decoder, call: params.calldata && (await decodeWith(decoder, params, params.calldata)) }
}

const sourcifyServer = async () => (await read(lookUpSettings)).server

export const decoderMessages = {
  'decoders.list': query('unlocked', noParams, async () => ({
    decoders: (await read(listImportedDecoders)).map(({ decoder, ...row }) => ({
      ...row,
      summary: decoder && summaryOf(decoder),
    })),
    sourcify: await sourcifyServer(),
  })),
  'decoders.add': guarded(
    'unlocked',
    z.strictObject({
      decoders: listOf(
        importedDecoderSchema.refine(({ kind }) => kind !== 'type', 'needs the password'),
        1,
        maxFiles,
      ),
      group: z.string().max(256),
    }),
    ({ decoders, group }) => importDecoders(decoders, group),
  ),
  // Trusting a type needs the password, because its messages then pass the policy's rules against unknown effects.
  'decoders.trust': guarded('password', z.strictObject({ decoder: importedDecoderSchema }), ({ decoder }) =>
    importDecoders([decoder], ''),
  ),
  'decoders.remove': guarded('unlocked', z.strictObject({ ids: z.array(z.string()) }), ({ ids }) =>
    removeDecoders(ids),
  ),
  'decoders.previewSourcify': command('unlocked', previewParams, async (asked) =>
    preview(await fetchVerified(await sourcifyServer(), asked.contract), asked),
  ),
  'decoders.previewSignature': command('unlocked', signatureParams, (asked) => {
    const item = parseSignature(asked.signature)
    return preview({ kind: 'signature', name: item.name, functions: [item], contracts: [asked.contract] }, asked)
  }),
  'decoders.setSourcify': guarded('unlocked', z.strictObject({ url: serverUrl }), ({ url }) =>
    changeLookUps({ sourcify: url }),
  ),
}
