// Type-checked in an empty project that has installed the package.
import { createClient, openBuilder, type Provider, type Status } from 'countersign/sdk'
import { launchWallet } from 'countersign/testing'

export async function pay(provider: Provider): Promise<Status> {
  const client = createClient(provider)
  const builder = await openBuilder(client)
  // @ts-expect-error: the types are real, and know every kind of intent.
  await builder.buildProposal({ type: 'steal' }, { intent_id: 'no' })
  const built = await builder.buildProposal(
    { type: 'transfer', token: 'USDC', to: 'Alice', amount: 1n },
    { intent_id: 'pay' },
  )
  return client.waitForStatus((await client.propose(built)).proposal_hash)
}

export const titleOf = async (): Promise<string> => (await (await launchWallet()).nextReview()).card.title
