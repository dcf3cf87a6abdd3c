import { requesterOf } from '../../core/action/agent.ts'
import { budgetOf } from '../../storage/budget.ts'
import { read } from '../../storage/database.ts'
import { loadNames } from '../../storage/settings/policy-assets.ts'

/** An agent's spending against its limits, with each asset's unit and its chain's name. */
export async function agentBudget(name: string) {
  const { isLimited, lines } = await read((reader) => budgetOf(reader, requesterOf(name)))
  const names = await loadNames(lines.map(({ chainId, asset }) => ({ chain_id: chainId, asset })))
  return {
    isLimited,
    lines: lines.map((line) => ({
      ...line,
      chain: names.chain(line.chainId),
      unit: names.unit({ chain_id: line.chainId, asset: line.asset }),
    })),
  }
}
