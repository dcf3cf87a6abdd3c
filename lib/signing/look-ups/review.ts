import { type AbiFunction, type Hex, toFunctionSelector } from 'viem'
import { memoize } from '../../chain/rpc/memoize.ts'
import { stringify } from '../../core/action/json.ts'
import { Refusal } from '../../core/action/refusal.ts'
import type { Implementation, LookUpResult, OnlineLookUps } from '../../core/decode/reading.ts'
import type { LookedUp } from '../../storage/review.ts'
import { type LookUpScope, liveLookUps } from './live.ts'

// A card keeps the answers that it was drawn with, and later passes read its calls by those alone. So an approval waits
// for no server, and neither the owner's switch nor the cache can change what was approved.

/** A card is drawn again because its stored copy is not trusted, so with `mustConfirm` its answers are asked for anew. */
export type CardsAnswers = { lookedUp: LookedUp[] | undefined; mustConfirm?: boolean }

export type ReviewLookUps = OnlineLookUps & {
  errorsFor(selector: Hex): Promise<AbiFunction[]>
  /** What to store with the card. It is undefined if no look-up found anything. */
  answers(): LookedUp[] | undefined
}

const isSame = (one: unknown, other: unknown) => stringify([one]) === stringify([other])
const hasFunctions = ({ functions }: LookedUp) => functions.length > 0

function asOnCard(lookedUp: LookedUp[], selector: Hex, implementation?: Implementation): LookUpResult {
  const ofSelector = lookedUp.filter((each) => each.selector === selector)
  const same = ofSelector.find((each) => isSame(each.implementation, implementation))
  if (!same && implementation && ofSelector.some((each) => each.implementation && hasFunctions(each))) {
    throw new Refusal('STATE_CHANGED', 'The code behind this call has been replaced since its card was drawn.')
  }
  return { functions: same?.functions ?? [] }
}

export function openLookUps(scope: LookUpScope, card?: CardsAnswers): ReviewLookUps {
  const live = liveLookUps(scope)
  const given: LookedUp[] = []

  async function answer(selector: Hex, implementation?: Implementation): Promise<LookUpResult> {
    if (!card) return live.lookUp(selector, implementation)
    const stored = asOnCard(card.lookedUp ?? [], selector, implementation)
    if (!card.mustConfirm || stored.functions.length === 0) return stored
    const { functions, failure } = await live.lookUp(selector, implementation)
    if (isSame(functions, stored.functions)) return stored
    const cause = 'What Sourcify said of this call could not be confirmed after the wallet restarted.'
    throw new Refusal('STATE_STALE', failure ? `${cause} ${failure}` : cause)
  }

  // One pass decodes a call several times, and each time must get the same answer.
  const lookUp = memoize(async (selector: Hex, implementation?: Implementation) => {
    const result = await answer(selector, implementation)
    given.push({ selector, implementation, functions: result.functions })
    return result
  })

  return {
    areOn: async () => (card ? card.lookedUp !== undefined : live.isAllowed()),
    verified: ({ address, codeHash }, selector) => lookUp(selector, { address, codeHash }),
    bySelector: (selector) => lookUp(selector),
    async errorsFor(selector) {
      const verified = given.filter(hasFunctions).flatMap(({ implementation }) => implementation ?? [])
      const errors = await Promise.all(verified.map(live.errorsOf))
      return errors.flat().filter((item) => toFunctionSelector(item) === selector)
    },
    answers: () => (given.some(hasFunctions) ? [...given] : undefined),
  }
}
