import { type Hex, size, zeroAddress } from 'viem'
import { lowerHex } from '../action/primitives.ts'
import { decodeCanonical } from './abi.ts'
import { erc20 } from './calls/erc20.ts'
import { erc721, erc1155 } from './calls/nft.ts'
import { permit2 } from './calls/permit2.ts'
import { uniswapV2 } from './calls/uniswap-v2.ts'
import { weth } from './calls/weth.ts'
import type { CallInput, Decoder, Draft } from './decoder.ts'
import { receives, recipient, sends } from './effects.ts'
import { field } from './fields.ts'
import { type DecodeContext, opaque, type Reading } from './reading.ts'
import { chooseByStandard } from './standard.ts'

/** Where standards share a selector, the first one listed is what an offline reading assumes. */
export const builtIn: Decoder[] = [...erc20, ...erc721, ...erc1155, ...weth, ...permit2, ...uniswapV2]

function nativeSend({ target, value }: CallInput): Draft {
  return {
    intent: 'Send',
    payment: { label: 'Amount', exact: true },
    fields: [...(value === 0n ? [field.amount('Amount', 'native', 0n)] : []), field.address('Recipient', target)],
    limits: value === 0n ? [] : [receives('native', value, target, true)],
    beneficiaries: [recipient(target)],
  }
}

function complete(
  draft: Draft,
  { target, value }: CallInput,
  { method, source }: Pick<Reading, 'method' | 'source'>,
  trailing: Hex,
): Reading {
  const { payment, limits = [], beneficiaries = [], unexplained = [], cautions = [], children = [] } = draft
  const pays = value > 0n
  const strayValue = 'This call also sends the native asset to the contract, which its function has no use for.'
  return {
    intent: draft.intent,
    target,
    method,
    fields: [...(pays ? [field.amount(payment?.label ?? 'Value sent', 'native', value)] : []), ...draft.fields],
    limits: [...(pays ? [sends('native', value, payment?.exact ?? true)] : []), ...limits],
    beneficiaries,
    unexplained: [...unexplained, ...(trailing === '0x' ? [] : [field.bytes('Trailing bytes', trailing)])],
    trailingBytes: size(trailing),
    cautions: [...cautions, ...(pays && !payment ? [strayValue] : [])],
    source,
    children,
  }
}

/** Reads one call, or throws OPAQUE_PAYLOAD with the cause. */
export async function decodeCall(call: CallInput, context: DecodeContext): Promise<Reading> {
  const { target } = call
  const calldata = lowerHex(call.calldata)
  if (target === zeroAddress) throw opaque('The call deploys a contract, and Countersign cannot read its code.')
  if (calldata === '0x') return complete(nativeSend(call), call, { method: '', source: 'Built-in send decoder' }, '0x')
  if (size(calldata) < 4) throw opaque(`The calldata ${calldata} for ${target} is too short to name a function.`)

  const selector = calldata.slice(0, 10)
  const candidates = builtIn.filter((decoder) => decoder.selector === selector)
  const [first] = candidates
  if (!first) throw opaque(`Countersign cannot read the function with selector ${selector} on ${target}.`)

  const decoded = decodeCanonical(first.inputs, `0x${calldata.slice(10)}`)
  if (!decoded) {
    throw opaque(`The calldata for ${target} is not the canonical encoding of the arguments of ${first.method}.`)
  }

  // A call to an address without code succeeds, and keeps the value.
  const { reader, cautions } =
    first.standard || call.value > 0n
      ? chooseByStandard(candidates, await context.tokenFacts(target), target, first.method)
      : { reader: first, cautions: [] }
  const draft = await reader.read(decoded.values, call, context)
  return complete({ ...draft, cautions: [...cautions, ...(draft.cautions ?? [])] }, call, reader, decoded.trailing)
}
