import { sum } from '../../core/action/simulation.ts'
import type { BuiltProposal, Client } from '../../sdk/index.ts'

/** Whether the proposal may send, grant or pay in fees more of an asset than is left of its daily limit. */
export async function mayWaitForLimit(client: Client, { proposal }: BuiltProposal): Promise<boolean> {
  const { chain_id, send_max, grant_max, max_fee } = proposal
  const amounts = [...send_max, ...grant_max, { asset: 'native', amount: max_fee }]
  const { limits } = await client.getLimits()
  return limits.some(({ asset, left, ...limit }) => {
    const most = sum(amounts.filter((each) => each.asset === asset).map(({ amount }) => BigInt(amount)))
    return limit.chain_id === chain_id && left !== undefined && most > BigInt(left)
  })
}
