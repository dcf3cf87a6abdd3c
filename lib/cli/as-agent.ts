import { codes, RpcError } from '../core/action/rpc-error.ts'
import { type AgentConnection, connectAgent } from './bridge/client.ts'
import { type ExitCode, exitCodes, refuse } from './command.ts'

/** Runs a command as a paired agent. A wallet error exits with 1, except invalid params, which exit with 2. */
export async function asAgent(name: string, work: (agent: AgentConnection) => Promise<void>): Promise<ExitCode> {
  try {
    await work(await connectAgent(name))
    return exitCodes.success
  } catch (error) {
    if (!(error instanceof RpcError) || error.code === codes.invalidParams) throw error
    return refuse(error.message)
  }
}
