import { type DraftCall, witnessCalls } from '../bind/draft.ts'
import { readCalls } from '../bind/workbench.ts'
import { type Block, latestBlocks, minedCount, requireChainId } from '../chain/blocks.ts'
import { suggestedTips } from '../chain/fees.ts'
import { limitsOfKind } from '../decode/limits.ts'
import { assetsIn, factsOfUnlisted } from './cards.ts'
import type { ActionCase, Setting } from './case.ts'

// Sends at once the questions that the checks will ask one after another, so that they share round trips.
// The network remembers each answer. Nothing is decided here: a failure is met again by the check that it concerns.

const unheeded = (...asked: Promise<unknown>[]) => void Promise.allSettled(asked)

export function askAheadOfChecks(setting: Setting, calls: DraftCall[], pinned: () => Promise<Block>): void {
  const { account } = setting.asker
  async function ask() {
    const bench = await setting.bench()
    const { network, panel } = bench
    const block = pinned()
    for (const examiner of panel.examiners) examiner.expect?.(witnessCalls(account, calls), block)
    unheeded(
      requireChainId(network),
      latestBlocks(network),
      setting.head().then((head) => minedCount(network, account, head)),
      block.then((at) => readCalls(bench, at, account, calls)),
    )
  }
  unheeded(ask())
}

export function askAheadOfCard(setting: Setting, calls: DraftCall[], pinned: () => Promise<Block>): void {
  askAheadOfChecks(setting, calls, pinned)
  async function ask() {
    const bench = await setting.bench()
    unheeded(suggestedTips(bench.network), setting.directory(), setting.acquaintances())
    const readings = await readCalls(bench, await pinned(), setting.asker.account, calls)
    const spenders = limitsOfKind(readings, 'grant').map(({ spender }) => spender)
    await factsOfUnlisted(setting, pinned, assetsIn(readings), spenders)
  }
  unheeded(ask())
}

export function askAheadOfAction(subject: ActionCase): void {
  askAheadOfCard(subject, subject.bound.calls, subject.pinned)
  unheeded(subject.dataFee())
}
