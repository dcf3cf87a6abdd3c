import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { agentName } from '../../action/agent.ts'
import { parse, quote } from '../../action/parse.ts'
import { bytes32 } from '../../action/primitives.ts'
import { codes, RpcError } from '../../action/rpc-error.ts'
import { z } from '../../action/zod.ts'
import { privateFolder, replaceFile, requireOwn } from './home.ts'

/** `wallet` names the browser profile that paired it, so that the credential is shown to no other. */
const storedSchema = z.strictObject({ version: z.literal(1), wallet: z.string(), credential: bytes32 })
type Stored = z.output<typeof storedSchema>

/** Also takes the name as cards and the policy write it. */
export const parseName = (typed: string) => parse(agentName, typed.trim().replace(/^agent:/, ''), "The agent's name")

const fileOf = (home: string, name: string) => join(home, 'agents', `${name}.json`)

export function storedNames(home: string): string[] {
  const folder = join(home, 'agents')
  const files = existsSync(folder) ? readdirSync(folder).sort() : []
  return files.flatMap((file) => agentName.safeParse(/^(.+)\.json$/.exec(file)?.[1]).data ?? [])
}

export function loadCredential(home: string, name: string): Stored {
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

export function storeCredential(home: string, name: string, stored: Omit<Stored, 'version'>): void {
  privateFolder(home, 'agents')
  replaceFile(fileOf(home, name), `${JSON.stringify({ version: 1, ...stored })}\n`, 0o600)
}
