import { agentName } from '../../../core/action/agent.ts'
import { z } from '../../../core/action/zod.ts'
import { read } from '../../../storage/database.ts'
import { changeAccess, listAgents, revokeAgent, setPaused } from '../../../storage/settings/agents.ts'
import { bridgeStatus } from '../../bridge/memory.ts'
import { addProtocols, choiceSchema } from '../accept.ts'
import { agentBudget } from '../agent-budget.ts'
import { offerOf } from '../agent-offer.ts'
import { command, guarded, noParams, query } from '../message.ts'

const byName = z.strictObject({ name: agentName })

export const agentMessages = {
  'agents.list': query('unlocked', noParams, () =>
    read(async (reader) => ({
      agents: await listAgents(reader),
      offer: await offerOf(reader),
      bridge: bridgeStatus(),
    })),
  ),
  'agents.change': guarded('unlocked', choiceSchema.extend({ name: agentName }), async ({ name, ...choice }) => {
    await changeAccess(name, choice)
    await addProtocols(choice)
  }),
  'agents.budget': query('unlocked', byName, ({ name }) => agentBudget(name)),
  'agents.pause': command('unlocked', byName, ({ name }) => setPaused(name, true)),
  'agents.resume': guarded('unlocked', byName, ({ name }) => setPaused(name, false)),
  'agents.revoke': command('unlocked', byName, ({ name }) => revokeAgent(name)),
}
