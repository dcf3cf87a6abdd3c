import { libraryOf } from '../../../lib/core/decode/imported/decoder.ts'
import { readMessage } from '../../../lib/core/decode/message.ts'
import { parseTypedData } from '../../../lib/core/decode/payload.ts'
import { bundledDescriptors } from '../../../scripts/registry.mjs'
import { account, context } from './support.js'

const descriptors = bundledDescriptors()

const bundled = async (chain, contract) =>
  descriptors
    .filter(({ contracts }) => contracts.some(({ chainId, address }) => chainId === chain && address === contract))
    .map(({ descriptor, name }) => ({ descriptor, source: name, isBundled: true }))

/** Reads typed data as the wallet does, with the bundled descriptors. `imported` stands for the owner's decoders. */
export function read(data, { origin, imported = [] } = {}) {
  const library = libraryOf({ find: async () => imported, bundled }, data.domain.chainId ?? 1, false)
  return readMessage(parseTypedData(data, 'v4'), { account, origin }, { ...context, library })
}

export const partiesOf = ({ beneficiaries }) =>
  beneficiaries.map(({ role, power, address }) => [power ?? role, address])
