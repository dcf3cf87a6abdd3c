import { requesterOf } from '../../core/action/agent.ts'
import { agentPaused } from '../../signing/checks/request.ts'
import { read } from '../../storage/database.ts'
import type { AgentRow } from '../../storage/schema.ts'
import { noteUse } from '../../storage/settings/agents.ts'

/** A paused agent may still learn what became of its requests, and withdraw them. */
const whilePaused = new Set([
  'countersign_getStatus',
  'countersign_getIntent',
  'countersign_listProposals',
  'countersign_listPayeeRequests',
  'countersign_cancel',
])

/** Notes that the agent was here, and refuses its request if it is paused. */
export async function admitAgent(agent: AgentRow, callId: string, json: string): Promise<void> {
  await noteUse(agent).catch(console.error)
  if (agent.pausedAt === undefined || whilePaused.has(JSON.parse(json)?.method)) return
  const requester = requesterOf(agent.name)
  // A call that is repeated after a restart may have been signed before the pause, and must be told so.
  const earlier = await read((reader) => reader.objectStore('reviews').index('request').getAll(callId))
  if (!earlier.some((review) => review.requester === requester)) throw agentPaused(requester)
}
