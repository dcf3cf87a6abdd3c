// The build gives this to eth-sig-util in place of @metamask/abi-utils. That encoder copies all that it has written
// for each further value, which takes seconds for a list of thousands. Here it is called on a slice at a time.

import { encode as encodeAtOnce } from '@metamask/abi-utils/dist/index.js'

export { encodePacked } from '@metamask/abi-utils/dist/index.js'

const sliceLength = 64

/** Values of these types are one word each, so their slices can simply be joined. EIP-712 encodes no others. */
const isWord = (type) => /^(address|bool|bytes\d+|u?int\d*)$/.test(type)

export function encode(types, values) {
  if (types.length !== values.length || !types.every(isWord)) return encodeAtOnce(types, values)
  const encoded = new Uint8Array(32 * types.length)
  for (let start = 0; start < types.length; start += sliceLength) {
    const end = start + sliceLength
    encoded.set(encodeAtOnce(types.slice(start, end), values.slice(start, end)), 32 * start)
  }
  return encoded
}
