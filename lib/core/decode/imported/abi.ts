import { type AbiFunction, type AbiParameter, keccak256, parseAbi, parseAbiItem, stringToHex } from 'viem'
import { isRecord } from '../../action/json.ts'
import { parse, quote } from '../../action/parse.ts'
import { invalidParams } from '../../action/rpc-error.ts'
import { z } from '../../action/zod.ts'

const elementary = /^(address|bool|string|tuple|bytes([1-9]|[12]\d|3[0-2])?|u?int(\d+))((\[([1-9]\d{0,5})?\]){0,8})$/

function isType(type: string): boolean {
  const match = elementary.exec(type)
  const bits = Number(match?.[3] ?? 8)
  return match !== null && bits >= 8 && bits <= 256 && bits % 8 === 0
}

const parameterSchema: z.ZodType<AbiParameter> = z.lazy(() =>
  z
    .object({
      name: z.string().max(256).optional(),
      type: z
        .string()
        .transform((type) => type.replace(/^u?int(?=$|\[)/, '$&256'))
        .refine(isType, 'is not a Solidity type'),
      components: z.array(parameterSchema).optional(),
    })
    .refine(({ type, components }) => !type.startsWith('tuple') || components?.length, 'is a tuple with no components')
    .transform(({ components, ...rest }) => (rest.type.startsWith('tuple') ? { ...rest, components } : rest)),
)

/** Only what reading a call needs is kept. Early compilers wrote `payable` in place of `stateMutability`. */
export const functionSchema = z
  .object({
    name: z.string().regex(/^[A-Za-z_$][\w$]{0,255}$/, 'is not a Solidity name'),
    inputs: z.array(parameterSchema).default([]),
    stateMutability: z.string().optional(),
    payable: z.boolean().optional(),
  })
  .transform(
    ({ name, inputs, stateMutability, payable }): AbiFunction => ({
      type: 'function',
      name,
      inputs,
      outputs: [],
      stateMutability: stateMutability === 'payable' || payable ? 'payable' : 'nonpayable',
    }),
  )

const itemsSchema = z.array(z.looseObject({ type: z.string().default('function') }))

/** Whether a function takes a library's own type, a storage pointer or a function. No transaction calls those. */
function isInternal(parameters: unknown): boolean {
  if (!Array.isArray(parameters)) return false
  return parameters.some((each) => /^function|^[A-Z]|[. ]/.test(each?.type) || isInternal(each?.components))
}

const firstLine = (error: unknown) => String(error instanceof Error ? error.message : error).split('\n')[0]

function itemsOf(abi: unknown[], root: string) {
  let items = abi
  if (abi.every((item) => typeof item === 'string')) {
    try {
      items = [...parseAbi(abi)]
    } catch (error) {
      throw invalidParams(`${root}: ${firstLine(error)}`)
    }
  }
  return parse(itemsSchema, items, root)
}

/** The functions of an ABI, given as JSON items or as signatures. `root` names the ABI in an error message. */
export function functionsOf(abi: unknown[], root: string): AbiFunction[] {
  return itemsOf(abi, root).flatMap((item, index) =>
    item.type === 'function' && !isInternal(item.inputs) ? [parse(functionSchema, item, `${root}[${index}]`)] : [],
  )
}

/** An ABI's errors, in the form of functions. They only explain a refusal, so one that cannot be read is left out. */
export function errorsOf(abi: unknown[], root: string): AbiFunction[] {
  return itemsOf(abi, root).flatMap((item) => (item.type === 'error' && functionSchema.safeParse(item).data) || [])
}

function throughArguments(text: string): string {
  let depth = 0
  for (const { 0: bracket, index } of text.matchAll(/[()]/g)) {
    depth += bracket === '(' ? 1 : -1
    if (depth === 0) return text.slice(0, index + 1)
  }
  return text
}

/** A signature as it is copied from source code, an explorer or a selector database. */
export function parseSignature(typed: string): AbiFunction {
  const text = typed
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/^function:? ?/i, '')
  // What follows the arguments, such as modifiers and a body, does not bear on the encoding.
  const declaration = throughArguments(text)
    .replace(/ ?\( ?/, '(')
    .replace(/ \)/g, ')')
    .replace(/\btuple\(/g, '(')
  try {
    return functionSchema.parse({ ...parseAbiItem(`function ${declaration}`), stateMutability: 'payable' })
  } catch {
    throw invalidParams(`${quote(text)} is not a function signature. One looks like stake(address to, uint256 amount).`)
  }
}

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

/** A contract's creation code, in hex without 0x, and its constructor, whose arguments follow that code. */
export const creationSchema = z.strictObject({ code, construct: z.unknown().pipe(functionSchema) })
export type Creation = z.output<typeof creationSchema>

export const artifactKey = ({ code }: Creation) => `artifact ${keccak256(stringToHex(code))}`

/** Hardhat has the code as a string, Foundry as `bytecode.object`, and solc as `evm.bytecode.object` or `bin`. */
function codeIn(json: Record<string, unknown>): unknown {
  const { bytecode, bin } = isRecord(json.evm) ? json.evm : json
  return isRecord(bytecode) ? bytecode.object : (bytecode ?? bin)
}

/** Returns undefined for an interface, an abstract contract or a bare ABI, none of which has code. */
export function creationIn(json: unknown, abi: unknown[], path: string): Creation | undefined {
  const found = isRecord(json) ? codeIn(json) : undefined
  if (typeof found !== 'string' || /^(0x)?$/.test(found) || found.length > maxCodeDigits) return undefined
  const declared = abi.find((item) => isRecord(item) && item.type === 'constructor') ?? { inputs: [] }
  const construct = { ...declared, name: 'constructor' }
  // If the constructor cannot be decoded, the contract's functions are still imported, but it cannot be deployed.
  if (!functionSchema.safeParse(construct).success) return undefined
  return parse(creationSchema, { code: found, construct }, `${path}: bytecode`)
}
