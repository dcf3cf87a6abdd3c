import { InMemoryTransport } from '@modelcontextprotocol/client'
import { expect, test } from 'vitest'
import { createServer } from '../../lib/cli/mcp/server.ts'
import { BlockError, createClient, openBuilder } from '../../lib/sdk/index.ts'
import { usdc } from '../support/calls.js'
import { connectMcp } from '../support/mcp.js'
import { eventually, stageWallets } from './stage.js'

const stage = stageWallets()

/** The staged requester is a site, so it is given here the directory and the limits that an agent would get. */
function providerOf({ dapp, chain, payee }) {
  const named = [...chain.addressBook, { name: 'Alice', address: payee }]
  const directory = named.map(({ name, address }) => ({ name, address, kind: 'book' }))
  return {
    async request({ method, params }) {
      if (method === 'countersign_getLimits') return { limited: false, limits: [] }
      const result = await dapp.request(method, params)
      return method === 'countersign_getContext' ? { ...result, directory } : result
    },
  }
}

/** Has a model propose a payment, and the owner approve it. */
async function modelPays(on, amount) {
  const [ours, theirs] = InMemoryTransport.createLinkedPair()
  await createServer(providerOf(on), '0').connect(theirs)
  const { call } = await connectMcp(ours)
  const pay = () => call('propose_transfer', { intent_id: 'rent', token: 'USDC', to: 'Alice', amount })
  const { proposal_hash } = await pay()
  await on.owner('inbox.open', { ids: [(await on.owner('inbox.list'))[0].id] })
  return { pay, wait: () => call('wait_for_status', { proposal_hash }), sent: await on.approveNext() }
}

test.for(['10', '100000'])('a repeat of a payment of %s USDC is told that it was paid, and how', async (amount) => {
  const on = await stage()
  const { pay, sent } = await modelPays(on, amount)
  await on.chain.mine()
  await eventually(on.statuses).toEqual(['confirmed'])
  const signed = { carried_out: 'yes', transaction_hashes: [sent.hash] }
  const told = await pay()
  expect(told).toMatchObject({ isError: true, refused: { reason: 'INTENT_ALREADY_SIGNED' }, signed })
  expect(told.next_step).toContain('already carried out')
  expect(JSON.stringify(told)).not.toContain('new intent_id')

  const client = createClient(providerOf(on))
  const intent = { type: 'transfer', token: 'USDC', to: 'Alice', amount: usdc(amount) }
  const building = (await openBuilder(client)).buildProposal(intent, { intent_id: 'rent' })
  const error = await building.then(client.propose).catch((thrown) => thrown)
  expect(error).toBeInstanceOf(BlockError)
  expect(error).toMatchObject({ reason: 'INTENT_ALREADY_SIGNED', signed, data: { signed } })
})

test.for([
  ['speedUp', 'yes', /^Done/],
  ['cancel', 'no', /not carried out/],
])('after %s, the model is told whether it was paid', async ([how, carried_out, step]) => {
  const on = await stage()
  const { pay, wait, sent } = await modelPays(on, '10')
  await on.owner(`activity.${how}`, { id: sent.id })
  await on.approveNext()
  await on.chain.mine()
  expect(await wait()).toMatchObject({ carried_out, next_step: expect.stringMatching(step) })
  expect(await pay()).toMatchObject({ signed: { carried_out } })
})
