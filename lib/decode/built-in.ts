import { decodeCanonical } from './abi.ts'
import { erc20 } from './calls/erc20.ts'
import { erc4626 } from './calls/erc4626.ts'
import { multicall } from './calls/multicall.ts'
import { erc721, erc1155 } from './calls/nft.ts'
import { permit2 } from './calls/permit2.ts'
import { safe } from './calls/safe.ts'
import { uniswapV2 } from './calls/uniswap-v2.ts'
import { uniswapV3 } from './calls/uniswap-v3.ts'
import { universalRouter } from './calls/universal-router.ts'
import { weth } from './calls/weth.ts'
import { complete } from './complete.ts'
import type { CallContext, CallInput, Decoder } from './decoder.ts'
import { asOwn } from './fields.ts'
import { notCanonical, type Reading } from './reading.ts'
import { chooseByStandard } from './standard.ts'

/** Where standards share a selector, the first one listed is what an offline reading assumes. */
export const builtIn: Decoder[] = [
  ...erc20,
  ...erc721,
  ...erc1155,
  ...weth,
  ...permit2,
  ...uniswapV2,
  ...erc4626,
  ...uniswapV3,
  ...universalRouter,
  ...multicall,
  ...safe,
]

/** Nothing, if no built-in decoder has the call's selector. */
export async function readBuiltIn(call: CallInput, context: CallContext): Promise<Reading | undefined> {
  const { target, calldata } = call
  const candidates = builtIn.filter(({ selector }) => calldata.startsWith(selector))
  const [first] = candidates
  if (!first) return undefined

  const decoded = decodeCanonical(first.inputs(), `0x${calldata.slice(10)}`, context.checksum)
  if (!decoded) throw notCanonical(target, first.method)

  // A call to an address without code succeeds, and keeps the value.
  const { reader, cautions } =
    first.standard || call.value > 0n
      ? chooseByStandard(candidates, await context.tokenFacts(target), target, first.method)
      : { reader: first, cautions: [] }
  const draft = await reader.read(decoded.values, call, context)
  return complete(
    { ...draft, summary: asOwn(draft.summary), cautions: [...cautions, ...(draft.cautions ?? [])] },
    call,
    reader,
    decoded.trailing,
  )
}
