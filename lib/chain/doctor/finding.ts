import { Refusal } from '../../core/action/refusal.ts'

// What the doctor reports, as plain data. Its texts may quote an RPC, so they must be shown as untrusted text.

/** What the summary needs at least one RPC to have. */
export type Ability = 'simulation' | 'ownEvm' | 'provenRun' | 'balances' | 'fees' | 'receipts' | 'sending'

/** A `note` is a lack that the wallet or another RPC can make up for. A `problem` stops requests. */
export type Finding = {
  topic: string
  verdict: 'ok' | 'note' | 'problem'
  text: string
  advice?: string
  abilities?: Ability[]
}

/** `name` holds no API key. */
export type RpcReport = { name: string; findings: Finding[] }

/** `chain` is absent if no RPC said which chain it serves. */
export type Diagnosis = { chain?: { id: number; name: string }; rpcs: RpcReport[]; summary: Finding[] }

export const about = (topic: string) => ({
  ok: (text: string, ...abilities: Ability[]): Finding => ({ topic, verdict: 'ok', text, abilities }),
  note: (text: string, advice?: string): Finding => ({ topic, verdict: 'note', text, advice }),
  problem: (text: string, advice?: string): Finding => ({ topic, verdict: 'problem', text, advice }),
})

export const isProblem = ({ verdict }: Finding) => verdict === 'problem'

export const removeIt = 'Check again, and remove this RPC if it repeats. Its wrong answers would block your requests.'

export function asRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error
  throw error
}

/** A refusal's message, followed by what each RPC or witness said. */
export function inFull({ message, details }: Refusal): string {
  const said = details.map(({ label, value }) => `${label}: ${value.replaceAll('\n', ' ').replace(/\.?$/, '.')}`)
  return [message, ...said].join(' ')
}

/** One RPC's false answer is a problem. Its silence only costs what `without` says. */
export function fromRefusal(topic: string, error: unknown, without?: string): Finding {
  const refusal = asRefusal(error)
  if (refusal.reason !== 'SIMULATION_UNAVAILABLE') return about(topic).problem(inFull(refusal), removeIt)
  const [said] = refusal.details
  return about(topic).note(said ? `${said.value}.` : refusal.message, without)
}
