import { type AbiFunction, type AbiParameter, parseAbi, parseAbiItem } from 'viem'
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

/** A library's functions can take its own types or storage, and any function a function. No transaction calls those. */
function isInternal(parameters: unknown): boolean {
  if (!Array.isArray(parameters)) return false
  return parameters.some((each) => /^function|^[A-Z]|[. ]/.test(each?.type) || isInternal(each?.components))
}

const firstLine = (error: unknown) => String(error instanceof Error ? error.message : error).split('\n')[0]

/** The functions of an ABI, given as JSON items or as signatures. `root` names it in a complaint. */
export function functionsOf(abi: unknown[], root: string): AbiFunction[] {
  let items = abi
  if (abi.every((item) => typeof item === 'string')) {
    try {
      items = [...parseAbi(abi)]
    } catch (error) {
      throw invalidParams(`${root}: ${firstLine(error)}`)
    }
  }
  return parse(itemsSchema, items, root).flatMap((item, index) =>
    item.type === 'function' && !isInternal(item.inputs) ? [parse(functionSchema, item, `${root}[${index}]`)] : [],
  )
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
