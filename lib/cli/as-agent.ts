import { codes, RpcError } from '../action/rpc-error.ts'
import { type AgentConnection, connectAgent } from './bridge/client.ts'
import { type ExitCode, exitCodes, warn } from './command.ts'

/** Runs a command as a paired agent. A missing pairing or the wallet's no is a refusal, but a bad value is bad usage. */
export async function asAgent(name: string, work: (agent: AgentConnection) => Promise<void>): Promise<ExitCode> {
  try {
    await work(await connectAgent(name))
    return exitCodes.success
  } catch (error) {
    if (!(error instanceof RpcError) || error.code === codes.invalidParams) throw error
    warn(error.message)
    return exitCodes.refused
  }
}
