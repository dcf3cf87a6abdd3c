import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { agentName } from '../../core/action/agent.ts'
import { parse, quote } from '../../core/action/parse.ts'
import { bytes32 } from '../../core/action/primitives.ts'
import { codes, RpcError } from '../../core/action/rpc-error.ts'
import { z } from '../../core/action/zod.ts'
import { privateFolder, replaceFile, requireOwn } from './home.ts'

/** `wallet` is the id of the browser profile that paired the agent. The credential is sent to no other profile. */
const storedSchema = z.strictObject({ version: z.literal(1), wallet: z.string(), credential: bytes32 })
type StoredCredential = z.output<typeof storedSchema>

/** Accepts the name with or without the `agent:` prefix that cards and the policy use. */
export const parseName = (typed: string) => parse(agentName, typed.trim().replace(/^agent:/, ''), "The agent's name")

const fileOf = (home: string, name: string) => join(home, 'agents', `${name}.json`)

export function storedNames(home: string): string[] {
  const folder = join(home, 'agents')
  const files = existsSync(folder) ? readdirSync(folder).sort() : []
  return files.flatMap((file) => agentName.safeParse(/^(.+)\.json$/.exec(file)?.[1]).data ?? [])
}

export function loadCredential(home: string, name: string): StoredCredential {
  const file = fileOf(home, name)
  const unusable = (cause: string) => new RpcError(codes.unauthorized, `${cause} Run: countersign pair ${name}`)
  if (!existsSync(file)) throw unusable(`The agent ${quote(name)} is not paired: ${home} holds no credential for it.`)
  requireOwn(file)
  try {
    return storedSchema.parse(JSON.parse(readFileSync(file, 'utf8')))
  } catch {
    throw unusable(`${file} is damaged, or is of a newer version.`)
  }
}

export function storeCredential(home: string, name: string, stored: Omit<StoredCredential, 'version'>): void {
  privateFolder(home, 'agents')
  replaceFile(fileOf(home, name), `${JSON.stringify({ version: 1, ...stored })}\n`, 0o600)
}
