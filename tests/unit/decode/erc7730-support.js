import { decodeCall } from '../../../lib/core/decode/call.ts'
import { loadDescriptors } from '../../../lib/core/decode/erc7730/load.ts'
import { readMessage } from '../../../lib/core/decode/message.ts'
import { parseTypedData } from '../../../lib/core/decode/payload.ts'
import { struct } from '../../support/actions.js'
import { account, context, encode, router } from './support.js'

export const onContract = (formats, address = router, rest = {}) => ({
  context: { contract: { deployments: [{ chainId: 1, address }] } },
  display: { formats },
  ...rest,
})

export const inDomain = (formats, eip712 = { deployments: [{ chainId: 1, address: router }] }) => ({
  context: { eip712 },
  display: { formats },
})

/** Offers every descriptor for every contract, so that only the gate can tell which of them binds. */
export function knowing(descriptors, chainId = 1) {
  const loaded = loadDescriptors(descriptors.map((json, at) => ({ path: `${at}.json`, json })))
  const candidates = loaded.map(({ descriptor, path }) => ({ descriptor, source: `Descriptor ${path}` }))
  const library = {
    chainId,
    descriptorsFor: async () => candidates,
    functionsFor: async () => [],
    trustsType: async () => false,
  }
  return { ...context, library, lookups: {} }
}

export const readWith = (known, calldata, { target = router, value = 0n } = {}) =>
  decodeCall({ account, target, value, calldata }, known)

/** Reads a call to the router by a descriptor with this one format. */
export function described(signature, fields, args, { metadata, ...call } = {}) {
  const descriptor = onContract({ [signature]: { intent: 'Do it', fields } }, call.target, { metadata })
  return readWith(knowing([descriptor]), encode(signature, args), call)
}

/** Typed data whose types are those of an `encodeType` string. */
export function typedData(encodedType, message, domain = { chainId: 1, verifyingContract: router }) {
  const structs = [...encodedType.matchAll(/(\w+)\(([^)]*)\)/g)].map(([, name, all]) => [name, struct(all)])
  return { types: Object.fromEntries(structs), primaryType: structs[0][0], domain, message }
}

export const readTypedWith = (known, data) => readMessage(parseTypedData(data, 'v4'), { account }, known)
