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

export async function spare(): Promise<`0x${string}`> {
  const wallet = await launchWallet({ viewport: { width: 390, height: 844 } })
  await (await wallet.nextReview()).approve({ accounts: [wallet.address] })
  await (await wallet.nextReview()).lowerAllowance('5', { call: 2 })
  // @ts-expect-error: the card has three levels.
  await (await wallet.nextReview()).editFee('free')
  return wallet.switchAccount(1)
}

export async function watch(privateKey: string): Promise<`0x${string}`> {
  const wallet = await launchWallet()
  // @ts-expect-error: an account has a key or is watched, and never both.
  await wallet.addAccount({ privateKey, watch: '0x' })
  await wallet.addAccount({ privateKey })
  return wallet.addAccount({ watch: `0x${'11'.repeat(20)}` })
}
