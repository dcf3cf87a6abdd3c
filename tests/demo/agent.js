import { createClient, openBuilder } from 'countersign/sdk'
import { extensionUrl } from '../../dist/node/testing/owner.js'
import { usdc } from '../support/calls.js'
import { partiesOf } from './backstage.js'

const name = 'assistant'

/** An error as the page can read it. */
const outcomeOf = (work) =>
  work().then(
    (result) => ({ result }),
    ({ code, message, data }) => ({ error: { code, message, data } }),
  )

/** The demo's agent: a script with no model, on the SDK and the real bridge. It holds no key. */
export function agentOf({ wallet, chain, bridge }) {
  const { stranger } = partiesOf(chain)
  const connect = async () => createClient(await bridge.connect(name))
  const isPaired = async () => 'result' in (await outcomeOf(async () => (await connect()).getContext()))
  const build = async (client, intent, instruction) =>
    (await openBuilder(client, { rpcUrls: [chain.url] })).buildProposal(intent, {
      intent_id: crypto.randomUUID(),
      instruction,
    })
  let pairing

  const operations = {
    /** Gives the line with the code, unless the agent is paired already. */
    async startPairing() {
      pairing = (await isPaired()) ? undefined : bridge.start(['pair', name])
      return pairing?.firstLine
    },
    async finishPairing() {
      const { status, stderr } = await pairing.ended
      const message = stderr.trim().split('\n').at(-1)
      if (status !== 0) throw Object.assign(new Error(message), message.includes('rejected') && { code: 4001 })
    },
    async proposeSwap() {
      const client = await connect()
      const swap = { type: 'swap', token_in: 'USDC', token_out: 'WETH', amount_in: usdc(500) }
      return (await client.propose(await build(client, swap, 'Buy WETH with 500 USDC'))).proposal_hash
    },
    async awaitOwner(hash) {
      const inbox = await wallet.context.newPage()
      await inbox.goto(extensionUrl('popup.html#inbox'))
      const status = await (await connect()).waitForStatus(hash, { intervalMs: 200 }).finally(() => inbox.close())
      if (status.state === 'reconciled') return status.transaction_hashes
      const code = status.state === 'rejected' ? 4001 : undefined
      throw Object.assign(new Error(`The proposal ended as ${status.state}.`), { code, data: status })
    },
    async buildPoisoned() {
      const payment = { type: 'transfer', token: 'USDC', to: stranger, amount: usdc(100) }
      return build(await connect(), payment, "Pay Alice's invoice")
    },
    sendPoisoned: async () => [
      await (await connect()).request('eth_sendTransaction', [chain.transfer({ to: stranger })]),
    ],
  }
  return { agent: ({ operation, input }) => outcomeOf(() => operations[operation](input)) }
}
