import { diagnose } from '../chain/doctor/diagnose.ts'
import type { Diagnosis, Finding } from '../chain/doctor/finding.ts'
import { httpUrl } from '../core/action/primitives.ts'
import { defaultChains } from '../storage/settings/default-chains.ts'
import { type ExitCode, exitCodes, UsageError } from './command.ts'
import { visible, visibleJson } from './terminal.ts'

// `countersign doctor --rpc`. No message here may quote a URL, which may hold an API key.

const maxRpcs = 8

/** Takes a URL as people paste it: in quotes or brackets, before a comma, or without its scheme. */
function parseUrl(pasted: string, index: number): string {
  const which = `RPC ${index + 1}`
  const bare = pasted.replace(/^[\s\p{Cf}"'`<“‘]+|[\s\p{Cf}"'`>”’,;]+$/gu, '')
  if (/^wss?:/i.test(bare)) throw new UsageError(`${which}: the wallet does not use WebSockets. Give the https:// URL`)
  const isLocal = /^(localhost|\d+(\.\d+){3}|\[[\da-f:]+\])([:/]|$)/i.test(bare)
  const isHost = /^[\w-]+(\.[\w-]+)+([:/?]|$)/.test(bare)
  const { data, error } = httpUrl.safeParse(isLocal ? `http://${bare}` : isHost ? `https://${bare}` : bare)
  if (!data) throw new UsageError(`${which}: ${error?.issues[0]?.message}`)
  return new URL(data).href
}

const chainFor = (id: number) =>
  defaultChains.find((chain) => chain.id === id) ?? {
    id,
    name: `chain ${id}`,
    currency: { symbol: 'ETH', decimals: 18 },
  }

function linesOf({ topic, verdict, text, advice }: Finding): string[] {
  return [`${verdict.padEnd(8)} ${topic}: ${text}`, ...(advice ? [`${' '.repeat(8)} ${advice}`] : [])]
}

function textOf({ chain, rpcs, summary }: Diagnosis): string {
  const sections = [...rpcs, { name: `What the wallet can do${chain ? ` on ${chain.name}` : ''}`, findings: summary }]
  return sections.map(({ name, findings }) => [name, ...findings.flatMap(linesOf)].map(visible).join('\n')).join('\n\n')
}

export async function checkRpcs(pasted: string[], asJson: boolean): Promise<ExitCode> {
  const urls = [...new Set(pasted.map(parseUrl))]
  if (urls.length > maxRpcs) throw new UsageError(`A chain can have at most ${maxRpcs} RPCs`)
  if (process.stderr.isTTY) console.error('Checking. This can take a minute.')
  const diagnosis = await diagnose(urls, chainFor)
  console.log(asJson ? visibleJson(diagnosis) : textOf(diagnosis))
  return diagnosis.summary.some(({ verdict }) => verdict === 'problem') ? exitCodes.refused : exitCodes.success
}
