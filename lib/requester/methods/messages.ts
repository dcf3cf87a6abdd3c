import { isAddress } from 'viem'
import { parse } from '../../action/parse.ts'
import { address, mustBe } from '../../action/primitives.ts'
import { z } from '../../action/zod.ts'
import { parsePersonalMessage, parseTypedData, payloadChainId } from '../../decode/payload.ts'
import { type Caller, type Method, method, review } from '../caller.ts'

const text = z.string(mustBe('a string'))

/** Dapps give the message and the account in either order. A message that is itself an address leaves the usual one. */
function isSwapped({ accounts }: Caller, first: string, second: string): boolean {
  const isOurs = (value: string) => accounts.some((account) => account.toLowerCase() === value.toLowerCase())
  const looksLikeOne = (value: string) => isAddress(value, { strict: false })
  return looksLikeOne(first) && (!looksLikeOne(second) || (isOurs(first) && !isOurs(second)))
}

const signTyped = (version: 'v3' | 'v4') =>
  method(z.tuple([address, z.unknown()], z.unknown()), async (caller, [account, data]) => {
    const payload = parseTypedData(data, version)
    // An agent need not switch first: any chain that it was granted is its own.
    const chainId = caller.chains?.find(({ id }) => BigInt(id) === payloadChainId(payload))?.id
    return (await review(caller, { kind: 'message', payload }, { account, chainId })).signature
  })

const refused =
  (opaque: string): Method =>
  (caller) =>
    review(caller, { kind: 'message', opaque })

const version1 = refused('Typed data v1 names no contract or chain. Use eth_signTypedData_v4.')

export const messageMethods: Record<string, Method> = {
  personal_sign: method(z.tuple([text, text], z.unknown()), async (caller, [first, second]) => {
    const swapped = isSwapped(caller, first, second)
    const account = parse(address, swapped ? first : second, `params[${swapped ? 0 : 1}]`)
    const payload = parsePersonalMessage(swapped ? second : first)
    return (await review(caller, { kind: 'message', payload }, { account })).signature
  }),
  eth_signTypedData_v3: signTyped('v3'),
  eth_signTypedData_v4: signTyped('v4'),
  // EIP-712 gives this name to what wallets call v4. Version 1 has a list of fields where that has an object.
  eth_signTypedData: (caller, params) =>
    (Array.isArray(params) && params.some(Array.isArray) ? version1 : signTyped('v4'))(caller, params),
  eth_signTypedData_v1: version1,
  eth_sign: refused('eth_sign signs a bare hash, which could be any transaction. Use personal_sign.'),
  eth_signTransaction: refused('Countersign gives no one a signed transaction to send later. Use eth_sendTransaction.'),
}
