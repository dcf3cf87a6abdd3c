import type { Address } from 'viem'
import { type Block, minedCount } from '../chain/blocks.ts'
import { marketAt } from '../chain/fees.ts'
import type { Draft } from './draft.ts'
import { chooseGas } from './gas.ts'
import { readCalls, type Workbench } from './workbench.ts'

/** What every binding must learn before it can simulate. */
export async function groundwork(bench: Workbench, block: Block, account: Address, draft: Draft) {
  const { network, panel } = bench
  const reading = readCalls(bench, block, account, draft.calls, draft.nonce)
  const choices = Promise.all([
    minedCount(network, account, block),
    marketAt(network, block),
    chooseGas({ network, panel, block, account }, draft.calls),
  ])
  // Both run at once, but an opaque call must be reported before a revert, as the order of the checks has it.
  await Promise.allSettled([reading, choices])
  const readings = await reading
  const [mined, market, gasLimits] = await choices
  return { readings, nonce: draft.nonce ?? mined, market, gasLimits }
}
