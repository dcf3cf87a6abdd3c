import { isRecord } from '../../action/json.ts'
import { parse } from '../../action/parse.ts'
import { z } from '../../action/zod.ts'
import { functionSchema } from './abi.ts'

/** solc leaves 40 characters where a library's address is to be linked in. */
export const libraryPlaceholder = /__.{36}__/g

const maxCodeDigits = 2 * 128 * 1024

const code = z
  .string()
  .max(2 + maxCodeDigits)
  .transform((text) => text.replace(/^0x/i, '').toLowerCase())
  .refine(
    (text) => text.length % 2 === 0 && /^[0-9a-f]+$/.test(text.replace(libraryPlaceholder, '')),
    'is not bytecode',
  )

/** What deploying a contract looks like: its creation code in hex, without 0x, and then its constructor's arguments. */
export const creationSchema = z.strictObject({ code, construct: z.unknown().pipe(functionSchema) })
export type Creation = z.output<typeof creationSchema>

/** Hardhat has the code as a string, Foundry as `bytecode.object`, and solc as `evm.bytecode.object` or `bin`. */
function codeIn(json: Record<string, unknown>): unknown {
  const { bytecode, bin } = isRecord(json.evm) ? json.evm : json
  return isRecord(bytecode) ? bytecode.object : (bytecode ?? bin)
}

/** Nothing for an interface, an abstract contract or a bare ABI, none of which has code. */
export function creationIn(json: unknown, abi: unknown[], path: string): Creation | undefined {
  const found = isRecord(json) ? codeIn(json) : undefined
  if (typeof found !== 'string' || /^(0x)?$/.test(found) || found.length > maxCodeDigits) return undefined
  const declared = abi.find((item) => isRecord(item) && item.type === 'constructor') ?? { inputs: [] }
  const construct = { ...declared, name: 'constructor' }
  // Its functions can still be taught, though it cannot be deployed.
  if (!functionSchema.safeParse(construct).success) return undefined
  return parse(creationSchema, { code: found, construct }, `${path}: bytecode`)
}
