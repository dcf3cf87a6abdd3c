import { type Address, encodeFunctionData, type Hex, parseAbi } from 'viem'
import type { Authorization, SignedAuthorization } from '../../core/action/authorization.ts'
import { notesSchema, referenceText, servicePrefix } from '../../core/action/notes.ts'
import { parse } from '../../core/action/parse.ts'
import { address, chainId, intentId } from '../../core/action/primitives.ts'
import { invalidParams } from '../../core/action/rpc-error.ts'
import type { Client, Scope } from '../client.ts'
import { openDirectory } from '../directory.ts'
import { BlockError } from '../errors.ts'
import { reportingRefusals } from '../reporting.ts'
import { type Demand, headerFor, type Offer, readDemand } from './demand.ts'

export type X402Options = Scope & { intent_id: string; reference?: string; instruction?: string; explanation?: string }

/**
 * `signed` has the header to send. A repeat may instead find the payment `settled` on the chain, or `lapsed` without
 * being settled, or `lost`: it may still be settled, but the wallet has its signature no more.
 */
export type X402Payment = {
  chain_id: number
  token: Address
  authorization: Authorization
} & ({ state: 'signed'; header: { name: string; value: string } } | { state: 'settled' | 'lapsed' | 'lost' })

const optionsSchema = notesSchema.pick({ instruction: true, explanation: true }).extend({
  intent_id: intentId,
  chain_id: chainId.optional(),
  account: address.optional(),
  reference: referenceText.optional(),
})

const maxValidSeconds = 3600

async function knownTerms(client: Client, offer: Offer, account?: Address) {
  const terms = offer.terms()
  const context = await client.getContext({ chain_id: offer.chainId, account })
  const directory = openDirectory(context.directory ?? [], context.account)
  directory.resolve(terms.asset, 'contract', 'token')
  directory.resolve(terms.payTo, 'payee', 'payee')
  return { offer, terms, account: context.account }
}

/** The first offer whose chain is granted, and whose token and payee are known. Otherwise, why the first is not. */
async function chooseOffer(client: Client, { offers }: Demand, { chain_id, account }: Scope) {
  if (offers.length === 0)
    throw invalidParams(
      'demand: offers no payment of an exact amount by ERC-3009 on an EVM chain, which is all that is supported',
    )
  const { chains = [] } = await client.getContext({ chain_id })
  const usable = offers.filter((offer) => chains.some(({ id }) => id === offer.chainId && id === (chain_id ?? id)))
  const failures: unknown[] = []
  for (const offer of usable) {
    try {
      return await knownTerms(client, offer, account)
    } catch (error) {
      failures.push(error)
    }
  }
  const wanted = [...new Set(offers.map((offer) => offer.chainId))].join(' or ')
  const cause = chain_id
    ? `and not on chain ${chain_id}.`
    : 'which is not granted. The owner can grant it in Settings, under Agents.'
  throw failures[0] ?? new BlockError('CHAIN_MISMATCH', `The demand can be paid on chain ${wanted}, ${cause}`)
}

const stateAbi = parseAbi(['function authorizationState(address, bytes32) view returns (bool)'])

/** Both are read at one block, so that `hasLapsed` without `isSettled` means that it can never be settled. */
async function fateOf(client: Client, chain_id: number, token: Address, { from, nonce, validBefore }: Authorization) {
  const read = <Result>(method: string, ...params: unknown[]) =>
    client.request<Result>('countersign_read', [{ chain_id, method, params }])
  const block = await read<{ number: Hex; timestamp: Hex }>('eth_getBlockByNumber', 'latest', false)
  const data = encodeFunctionData({ abi: stateAbi, args: [from, nonce] })
  const used = await read<Hex>('eth_call', { to: token, data }, block.number)
  return { isSettled: BigInt(used) !== 0n, hasLapsed: BigInt(block.timestamp) >= BigInt(validBefore) }
}

/**
 * For an agent. It asks the owner to authorise what an x402 demand asks for, and resolves once they have. It contacts
 * no server. A repeat under the same `intent_id` joins the same card, and can never pay a second time.
 */
export async function payX402(client: Client, given: string | object, options: X402Options): Promise<X402Payment> {
  const { intent_id, chain_id: _, account: __, reference, ...notes } = parse(optionsSchema, options, 'options')
  const demand = readDemand(given)
  const { offer, terms, account } = await reportingRefusals(client, () => chooseOffer(client, demand, options), notes)
  const [chain_id, token] = [offer.chainId, terms.asset]
  // A URL's query can hold a secret, and the reference goes into the owner's books.
  const url = terms.url?.replace(/[?#].*/s, '').trim()
  const text = reference ?? (url && `${servicePrefix}${url}`.slice(0, 128).trim())
  const { authorization, signature } = await client.request<SignedAuthorization>('countersign_authorizePayment', [
    {
      ...{ intent_id, chain_id, account, token, domain: terms.extra, to: terms.payTo, amount: terms.amount },
      valid_seconds: Math.min(Math.ceil(terms.maxTimeoutSeconds), maxValidSeconds),
      references: text ? [{ call: 0, text }] : undefined,
      ...notes,
    },
  ])
  const payment = { chain_id, token, authorization }
  // An RPC that is down must not keep an approved payment from its payee, and the token refuses a used nonce itself.
  const fate = await fateOf(client, chain_id, token, authorization).catch(() => undefined)
  if (fate?.isSettled) return { ...payment, state: 'settled' }
  if (fate?.hasLapsed) return { ...payment, state: 'lapsed' }
  if (!signature) return { ...payment, state: 'lost' }
  return { ...payment, state: 'signed', header: headerFor(demand, offer, { signature, authorization }) }
}
