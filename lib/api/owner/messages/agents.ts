import { agentName } from '../../../core/action/agent.ts'
import { z } from '../../../core/action/zod.ts'
import { read } from '../../../storage/database.ts'
import { changeAccess, listAgents, revokeAgent } from '../../../storage/settings/agents.ts'
import { bridgeStatus } from '../../bridge/memory.ts'
import { addProtocols, choiceSchema } from '../accept.ts'
import { offerOf } from '../agent-offer.ts'
import { command, guarded, noParams, query } from '../message.ts'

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
  'agents.revoke': command('unlocked', z.strictObject({ name: agentName }), ({ name }) => revokeAgent(name)),
}
