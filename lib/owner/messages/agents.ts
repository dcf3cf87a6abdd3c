import { agentName } from '../../action/agent.ts'
import { z } from '../../action/zod.ts'
import { offerOf } from '../../prompts/offer.ts'
import { changeAccess, listAgents, revokeAgent } from '../../settings/agents.ts'
import { bridgeStatus } from '../../store/bridge-status.ts'
import { read } from '../../store/database.ts'
import { command, guarded, nothing, query } from '../message.ts'
import { addProtocols, choiceSchema } from '../pairing.ts'

export const agentMessages = {
  'agents.list': query('unlocked', nothing, () =>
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
  'agents.revoke': command('unlocked', z.strictObject({ name: agentName }), ({ name }) => revokeAgent(name)),
}
