import type { Address } from 'viem'
import { decodeCanonical } from './abi.ts'
import { readByAbi } from './by-abi.ts'
import { aerodrome } from './calls/aerodrome.ts'
import { compound } from './calls/compound.ts'
import { cow } from './calls/cow.ts'
import { curve } from './calls/curve.ts'
import { disperse } from './calls/disperse.ts'
import { ens } from './calls/ens.ts'
import { erc20, erc3009, weth } from './calls/erc20.ts'
import { erc4626 } from './calls/erc4626.ts'
import { governance } from './calls/governance.ts'
import { merkl } from './calls/merkl.ts'
import { multicall } from './calls/multicall.ts'
import { erc721, erc1155 } from './calls/nft.ts'
import { pendle } from './calls/pendle.ts'
import { permit2 } from './calls/permit2.ts'
import { v3Positions } from './calls/positions/v3.ts'
import { v4Positions } from './calls/positions/v4.ts'
import { safe } from './calls/safe.ts'
import { openSea } from './calls/seaport/opensea.ts'
import { seaport } from './calls/seaport/seaport.ts'
import { routes } from './calls/trade/routes.ts'
import { uniswapV2 } from './calls/uniswap-v2.ts'
import { uniswapV3 } from './calls/uniswap-v3.ts'
import { universalRouter } from './calls/universal-router.ts'
import { type CallContext, type CallInput, complete, type Decoder } from './decoder.ts'
import { asBuiltIn } from './fields.ts'
import { isKnownAs } from './known-contract.ts'
import { type Caution, caution, noCode, notCanonical, OtherKind, type Reading, type TokenFacts } from './reading.ts'

/** Where standards share a selector, the first one listed is what an offline reading assumes. */
export const builtIn: Decoder[] = [
  ...erc20,
  ...erc721,
  ...erc1155,
  ...weth,
  ...erc3009,
  ...permit2,
  ...aerodrome,
  ...compound,
  ...cow,
  ...curve,
  ...disperse,
  ...ens,
  ...governance,
  ...merkl,
  ...pendle,
  ...v3Positions,
  ...v4Positions,
  ...seaport,
  ...openSea,
  ...uniswapV2,
  ...erc4626,
  ...uniswapV3,
  ...universalRouter,
  ...multicall,
  ...safe,
  ...routes,
]

/** The decoders with the call's selector: those that know this very contract, or else those for any contract. */
function candidatesFor({ target, calldata }: CallInput, { library }: CallContext): Decoder[] {
  const all = builtIn.filter(({ selector }) => calldata.startsWith(selector))
  const bound = all.filter(({ contracts }) => contracts && isKnownAs(contracts, library?.chainId, target))
  return bound.length > 0 ? bound : all.filter(({ contracts }) => !contracts)
}

const nameOf = (standard: Decoder['standard']) => `${standard}`.replace('erc', 'ERC-')

/** Picks the decoder for this contract: `approve(B, 0)` revokes on an ERC-20, but grants token 0 on an ERC-721. */
function chooseByStandard(
  candidates: Decoder[],
  { standard, hasCode }: TokenFacts,
  contract: Address,
  method: string,
): { decoder: Decoder; cautions: Caution[] } {
  if (standard === 'none' && !hasCode) throw noCode(contract, method, 'name')
  const [decoder, other] = candidates.filter(
    (one) => standard === 'unchecked' || (one.standard ?? standard) === standard,
  )
  if (!decoder) {
    const expected = candidates.map((one) => nameOf(one.standard)).join(' or ')
    throw new OtherKind(
      `${contract} does not answer as an ${expected} token, so Countersign cannot read ${method} on it.`,
    )
  }
  if (!other) return { decoder, cautions: [] }
  const [assumed, shared] = [nameOf(decoder.standard), nameOf(other.standard)]
  const text = `Read as ${assumed} without asking the contract. An ${shared} takes the same bytes.`
  return { decoder, cautions: [caution(text)] }
}

/** Reads a call by nothing but the name and types that go with its selector, if a built-in decoder has that selector. */
export function readBySelector(call: CallInput, context: CallContext): Reading | undefined {
  const [decoder] = candidatesFor(call, context)
  if (!decoder) return undefined
  const name = decoder.method.slice(0, decoder.method.indexOf('('))
  const item = { type: 'function', name, inputs: decoder.inputs, outputs: [], stateMutability: 'payable' } as const
  return readByAbi(call, { item, source: 'A guess from the selector', voucher: 'selector' }, context.checksum)
}

/** Returns undefined if no built-in decoder has the call's selector, or if the one that has is for another token. */
export async function readBuiltIn(call: CallInput, context: CallContext): Promise<Reading | undefined> {
  const { target, calldata } = call
  const candidates = candidatesFor(call, context)
  const [first] = candidates
  if (!first) return undefined

  const decoded = decodeCanonical(first.inputs, `0x${calldata.slice(first.selector.length)}`, context.checksum)
  if (!decoded) throw notCanonical(target, first.method)

  if (first.needsWrappedNative && target !== context.library?.wrappedNative) {
    const { hasCode, wrapsNative } = await context.tokenFacts(target)
    if (hasCode && !wrapsNative) return undefined
  }

  if (first.needsFunction && context.implementationOf && !(await context.implementationOf(call)))
    throw new OtherKind(`Countersign cannot read ${first.method} on ${target}.`)

  // The target is checked if the call carries value, because a call to an address without code keeps that value.
  const { decoder, cautions } =
    first.standard || first.contracts || call.value > 0n
      ? chooseByStandard(candidates, await context.tokenFacts(target), target, first.method)
      : { decoder: first, cautions: [] }
  const draft = await decoder.read(decoded.values, call, context)
  // The same selector with a value is another function: `delegate(address)` then stakes with a validator.
  if (decoder.needsFunction && call.value > 0n && !draft.payment)
    throw new OtherKind(`Countersign cannot read ${first.method} with a value on ${target}.`)
  const tagged = { ...draft, summary: asBuiltIn(draft.summary), cautions: [...cautions, ...(draft.cautions ?? [])] }
  return { ...complete(tagged, call, decoder, decoded.trailing), ...(decoder.contracts && { isIdentified: true }) }
}
