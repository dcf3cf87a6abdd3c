import { createClient, openBuilder } from '../../lib/sdk/index.ts'
import { usdc } from './calls.js'
import { settled } from './guard.js'
import { password } from './hosted.js'
import { connectAgent, taughtWallet } from './taught.js'

/** A hosted wallet that knows Alice and Bob, and its agent `buyer` with the SDK. Amounts are in whole USDC. */
export async function treasuryOn(chain) {
  const wallet = await taughtWallet(chain)
  const entries = ['Alice', 'Bob'].map((name, at) => ({ chain_id: chain.id, address: chain.accounts[at + 1], name }))
  await wallet.owner('book.add', { entries })
  const request = await connectAgent(wallet)
  const client = createClient({ request: ({ method, params }) => request(method, params) })

  async function propose(intent_id, intents, options) {
    return client.propose(await (await openBuilder(client)).buildProposal(intents, { intent_id, ...options }))
  }
  const itemOf = async ({ proposal_hash }) =>
    (await wallet.owner('inbox.list')).find(({ hash }) => hash === proposal_hash)
  const open = async (proposed) => wallet.owner('inbox.open', { ids: [(await itemOf(proposed)).id] })
  async function carryOut(proposed) {
    await open(proposed)
    const card = await wallet.nextCard()
    await wallet.approve(card)
    return { card, ...(await settled(wallet, card.id)) }
  }
  const setRules = (agents) => wallet.owner('policy.set', { policy: { version: 1, agents } }, password)
  return { wallet, client, request, propose, itemOf, open, carryOut, setRules }
}

export const payment = (to, amount, reference) => ({
  type: 'transfer',
  token: 'USDC',
  to,
  amount: usdc(amount),
  reference,
})
