import { Refusal } from '../../core/action/refusal.ts'
import { RpcError } from '../../core/action/rpc-error.ts'
import { exactNumber } from '../../core/decode/eip712/json.ts'
import { exitCodes, type Run, readArgs } from '../command.ts'
import { decodersAt } from '../decoder-files.ts'
import { type Explanation, explain } from '../explain/explanation.ts'
import type { Line } from '../explain/lines.ts'
import { offlineChains } from '../explain/offline.ts'
import { mebibyte, readJson } from '../input.ts'
import { visible, visibleJson } from '../terminal.ts'

type Result = Explanation | { refused: { reason: string; message: string } }

function asRefusal(error: unknown): Result {
  if (error instanceof Refusal) return { refused: { reason: error.reason, message: error.message } }
  throw error
}

/** In a list, a malformed item becomes a refusal, so that the other items are still explained. */
function asItemRefusal(error: unknown): Result {
  return error instanceof RpcError
    ? { refused: { reason: 'INVALID_PARAMS', message: error.message } }
    : asRefusal(error)
}

function indented({ label, value, call }: Line): string[] {
  const lines = call
    ? [`${label}: ${call.intent}, at ${call.target}`, ...call.fields.flatMap(indented)]
    : [`${label}: ${value}`]
  return lines.map((line) => `  ${line}`)
}

/** Only fields are indented, so that a field named "Digest" cannot be mistaken for the command's own Digest line. */
function linesOf(result: Result): string[] {
  if ('refused' in result) return [`Refused (${result.refused.reason}): ${result.refused.message}`]
  const { intent, target, method, fields, unexplained, warnings, source, digest } = result
  return [
    intent,
    ...fields.flatMap(indented),
    ...(unexplained.length > 0 ? ['Unexplained', ...unexplained.flatMap(indented)] : []),
    ...warnings.map((warning) => `Warning: ${warning}`),
    ...(target ? [`Target: ${target}`] : []),
    ...(method ? [`Method: ${method}`] : []),
    `Source: ${source}`,
    `Digest: ${digest}`,
  ]
}

const textOf = (result: Result) => linesOf(result).map(visible).join('\n')

export const run: Run = async (args) => {
  const { flags, operands } = readArgs(args, ['FILE'], {
    json: { type: 'boolean' },
    descriptors: { type: 'string', multiple: true },
    abi: { type: 'string', multiple: true },
  })
  const decoders = await Promise.all([...(flags.descriptors ?? []), ...(flags.abi ?? [])].map(decodersAt))
  const input = await readJson(operands[0], 16 * mebibyte, exactNumber)
  const chains = offlineChains(decoders.flat().reverse())

  if (Array.isArray(input)) {
    const results: Result[] = []
    for (const item of input) results.push(await explain(item, chains).catch(asItemRefusal))
    const numbered = (result: Result, index: number) => `${index + 1}. ${textOf(result)}`
    console.log(flags.json ? visibleJson(results) : results.map(numbered).join('\n\n'))
    return exitCodes.success
  }
  const result = await explain(input, chains).catch(asRefusal)
  console.log(flags.json ? visibleJson(result) : textOf(result))
  return 'refused' in result ? exitCodes.refused : exitCodes.success
}
