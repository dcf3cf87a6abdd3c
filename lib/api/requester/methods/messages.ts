import { isAddress } from 'viem'
import { parse } from '../../../core/action/parse.ts'
import { address, mustBe } from '../../../core/action/primitives.ts'
import { z } from '../../../core/action/zod.ts'
import { parsePersonalMessage, parseTypedData, payloadChainId } from '../../../core/decode/payload.ts'
import { signatureOf } from '../../../signing/outcome.ts'
import { type Caller, type Method, method, requestReview } from '../caller.ts'

const text = z.string(mustBe('a string'))

/** Dapps send the message and the account in either order. If either could be the account, the second is taken. */
function isSwapped({ accounts }: Caller, first: string, second: string): boolean {
  const isConnected = (value: string) => accounts.some((account) => account.toLowerCase() === value.toLowerCase())
  const looksLikeAddress = (value: string) => isAddress(value, { strict: false })
  return looksLikeAddress(first) && (!looksLikeAddress(second) || (isConnected(first) && !isConnected(second)))
}

const signTyped = (version: 'v3' | 'v4') =>
  method(z.tuple([address, z.unknown()], z.unknown()), async (caller, [account, data]) => {
    const payload = parseTypedData(data, version)
    // An agent may sign for any chain that it was granted, without switching to that chain first.
    const chainId = caller.chains?.find(({ id }) => BigInt(id) === payloadChainId(payload))?.id
    return signatureOf(await requestReview(caller, { kind: 'message', payload }, { account, chainId }))
  })

const refusing =
  (opaque: string): Method =>
  (caller) =>
    requestReview(caller, { kind: 'message', opaque })

const refuseVersion1 = refusing('Typed data v1 names no contract or chain. Use eth_signTypedData_v4.')

export const messageMethods: Record<string, Method> = {
  personal_sign: method(z.tuple([text, text], z.unknown()), async (caller, [first, second]) => {
    const swapped = isSwapped(caller, first, second)
    const account = parse(address, swapped ? first : second, `params[${swapped ? 0 : 1}]`)
    const payload = parsePersonalMessage(swapped ? second : first)
    return signatureOf(await requestReview(caller, { kind: 'message', payload }, { account }))
  }),
  eth_signTypedData_v3: signTyped('v3'),
  eth_signTypedData_v4: signTyped('v4'),
  // EIP-712 uses this name for v4, and old dapps use it for v1, whose data is a list and not an object.
  eth_signTypedData: (caller, params) =>
    (Array.isArray(params) && params.some(Array.isArray) ? refuseVersion1 : signTyped('v4'))(caller, params),
  eth_signTypedData_v1: refuseVersion1,
  eth_sign: refusing('eth_sign signs a bare hash, which could be any transaction. Use personal_sign.'),
  eth_signTransaction: refusing(
    'Countersign gives no one a signed transaction to send later. Use eth_sendTransaction.',
  ),
}
