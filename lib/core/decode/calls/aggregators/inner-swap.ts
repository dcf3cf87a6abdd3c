import type { Address, Hex } from 'viem'
import type { Asset } from '../../../action/asset.ts'
import { Refusal } from '../../../action/refusal.ts'
import type { CallContext, CallInput } from '../../decoder.ts'
import { recipient } from '../../effects.ts'
import { readDescribedCall } from '../../erc7730/call.ts'
import { tradeIn } from '../trade/route.ts'
import type { Trade } from '../trade/trade.ts'
import { odos } from './odos.ts'
import { okx } from './okx.ts'
import { routers } from './routers.ts'
import { zeroEx } from './zero-ex.ts'

// A wallet's own router takes a fee and passes the swap to an aggregator, whose call holds the only minimum.

const aggregators = [...zeroEx, ...okx, ...odos, ...routers]

/** Where a router keeps the aggregator's address to itself, the selector tells which of these it is. */
const usualTargets: Address[] = [
  '0x0000000000001fF3684f28c67538d4D072C22734',
  '0x111111125421cA6dc452d289314280a0f8842A65',
  '0x1111111254EEB25477B68fb85Ed929f73A960582',
  '0x6131B5fae19EA4f9D964eAc0408E4408b66337b5',
  '0x6352a56caadC4F1E25CD6c75970Fa768A3304e64',
  '0x1231DEB6f5749EF6cE6943a275A1D3E7486F4EaE',
]

type Minimum = { least: bigint; payees: Address[] }

async function minimumOf(call: CallInput, context: CallContext): Promise<Minimum | undefined> {
  const [proceeds] = (await tradeIn(aggregators, call, context))?.proceeds ?? []
  if (proceeds) return { least: proceeds.least, payees: proceeds.to ? [proceeds.to] : [] }
  const { looseLimits = [], beneficiaries = [] } = (await readDescribedCall(call, context)) ?? {}
  const least = looseLimits.find(({ kind }) => kind === 'receive')?.amount
  const payees = beneficiaries.filter(({ role }) => role === 'recipient').map(({ address }) => address)
  return least === undefined ? undefined : { least, payees }
}

type InnerSwap = { target?: Address; calldata: Hex; asset?: Asset; to?: Address }

/** The proceeds of the swap that `router` makes, and anyone else whom it pays. Both are empty if it cannot be read. */
export async function innerSwap(
  { target, calldata, asset, to }: InnerSwap,
  router: CallInput,
  context: CallContext,
): Promise<Required<Pick<Trade, 'proceeds' | 'parties'>>> {
  for (const each of target ? [target] : usualTargets) {
    const call = { account: router.target, target: each, value: router.value, calldata }
    const minimum = await minimumOf(call, context).catch((error) => {
      if (error instanceof Refusal && error.reason === 'OPAQUE_PAYLOAD') return undefined
      throw error
    })
    if (minimum)
      return {
        proceeds: [{ asset, least: minimum.least, to, heldBy: 'loose' }],
        parties: minimum.payees.map(recipient),
      }
  }
  return { proceeds: [], parties: [] }
}
