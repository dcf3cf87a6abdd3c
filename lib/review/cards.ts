import type { Address } from 'viem'
import { type Asset, contractOf } from '../action/asset.ts'
import { hashAction, hashMessage } from '../action/hash.ts'
import type { Draft } from '../bind/draft.ts'
import { chooseFees } from '../bind/gas.ts'
import { actionCard } from '../card/action-card.ts'
import { recipientsOf } from '../card/flows.ts'
import { messageCard } from '../card/message-card.ts'
import type { Card, FeeLevel } from '../card/model.ts'
import type { CardContext } from '../card/parties.ts'
import { actionTerms, messageTerms } from '../card/terms.ts'
import type { Block } from '../chain/blocks.ts'
import { type Market, marketAt } from '../chain/fees.ts'
import { isDeployment } from '../decode/deployment.ts'
import { limitsOfKind } from '../decode/limits.ts'
import { payloadChainId } from '../decode/payload.ts'
import { beneficiariesOf, flatten, type Reading } from '../decode/reading.ts'
import type { Review } from '../store/review.ts'
import type { ActionCase, MessageCase, Setting } from './case.ts'

// Gathers what a card names, and draws it from the object that passed the checks.

export type Drawn = { card: Card } & Pick<
  Review,
  'terms' | 'grants' | 'parties' | 'creates' | 'simulation' | 'baseFee' | 'dataFee'
>

export function assetsIn(readings: Reading[]): Asset[] {
  return readings
    .flatMap(flatten)
    .flatMap(({ fields, limits }) => [
      ...fields.flatMap(({ value }) => ('asset' in value ? [value.asset] : [])),
      ...limits.map(({ asset }) => asset),
    ])
}

export async function factsOfUnlisted(
  setting: Setting,
  block: () => Promise<Block>,
  assets: Asset[],
  spenders: Address[],
) {
  const [bench, directory] = await Promise.all([setting.bench(), setting.directory()])
  const contracts = new Set([...assets.flatMap((asset) => contractOf(asset) ?? []), ...spenders])
  const factsOf = async (contract: Address) =>
    [contract, await bench.decodeContextAt(await block()).tokenFacts(contract)] as const
  return Promise.all([...contracts].filter((contract) => !directory.get(contract)?.token).map(factsOf))
}

export async function contextOf(setting: Setting, block: () => Promise<Block>, assets: Asset[], spenders: Address[]) {
  const [bench, directory, tokens, acquaintances] = await Promise.all([
    setting.bench(),
    setting.directory(),
    factsOfUnlisted(setting, block, assets, spenders),
    setting.acquaintances(),
  ])
  setting.trace.tokens = Object.fromEntries(tokens)
  const { name, currency } = bench.network.chain
  return {
    chain: name,
    currency,
    directory,
    tokens: new Map(tokens),
    ...acquaintances,
  } satisfies CardContext
}

function feeChoices(market: Market, draft: Draft) {
  const at = (feeLevel: FeeLevel) => chooseFees(market, { ...draft, fees: undefined, feeLevel })
  const current = draft.fees ? undefined : (draft.feeLevel ?? 'normal')
  return { current, fees: { slow: at('slow'), normal: at('normal'), fast: at('fast') } }
}

const isGrant = ({ amount }: { amount: bigint }) => amount > 0n
const grantRow = ({ asset, spender }: { asset: Asset; spender: Address }) => ({ asset, spender })

export async function drawAction(subject: ActionCase): Promise<Drawn> {
  const { bound: action, review, pinned } = subject
  const [{ network }, block, evidence] = await Promise.all([subject.bench(), pinned(), subject.evidence()])
  const { readings, simulation } = evidence
  const grants = [...action.grant_max, ...limitsOfKind(readings, 'grant')].filter(isGrant).map(grantRow)
  const spenders = grants.map(({ spender }) => spender)
  const moved = [...action.send_max, ...action.receive_min, ...grants, ...simulation.steps.flatMap((s) => s.movements)]
  const [context, market, dataFee] = await Promise.all([
    contextOf(subject, pinned, [...assetsIn(readings), ...moved.map(({ asset }) => asset)], spenders),
    marketAt(network, block),
    subject.dataFee(),
  ])
  const { draft, replaces } = review.subject.kind === 'action' ? review.subject : {}
  const card = actionCard(context, {
    action,
    reviewHash: hashAction(action),
    evidence,
    notes: review.notes,
    witnesses: await subject.consensus(),
    market,
    dataFee,
    editable: draft && feeChoices(market, draft),
    replaces,
  })
  // Anyone can be sent nothing, so a payment of zero vouches for no one.
  const paid = recipientsOf(action, evidence).filter((payee) =>
    action.receive_min.some(({ recipient, amount }) => recipient === payee && amount > 0n),
  )
  const called = action.calls
    .filter((call) => call.calldata !== '0x' && !isDeployment(call))
    .map(({ target }) => target)
  const parties = [...paid, ...spenders, ...called]
  return {
    card,
    terms: actionTerms(context, action, evidence),
    grants,
    parties,
    creates: readings.map(({ creates }) => creates),
    simulation,
    baseFee: block.baseFee,
    dataFee,
  }
}

export async function drawMessage(subject: MessageCase): Promise<Drawn> {
  const { bound: message } = subject
  const reading = await subject.reading()
  const grants = limitsOfKind([reading], 'grant').filter(isGrant).map(grantRow)
  const spenders = grants.map(({ spender }) => spender)
  const context = await contextOf(subject, subject.head, assetsIn([reading]), spenders)
  return {
    card: messageCard(context, message, hashMessage(message), reading, payloadChainId(subject.payload)),
    terms: messageTerms(context, message, reading),
    grants,
    parties: beneficiariesOf(reading).map(({ address }) => address),
  }
}
