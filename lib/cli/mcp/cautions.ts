import type { Cautions } from '../../sdk/index.ts'

// What a model is told of a proposal that cannot be signed yet, or that looks like a repeat.

export const isoTime = (seconds: number | undefined) =>
  seconds === undefined ? undefined : new Date(seconds * 1000).toISOString()

export const cautionFields = ({ waits_for_limit_until, duplicates }: Cautions) => ({
  waits_for_limit_until: isoTime(waits_for_limit_until),
  duplicates: duplicates?.map((each) => ({ ...each, of: { ...each.of, at: isoTime(each.of.at) } })),
})

/** `step` is the next step of a waiting proposal that has nothing amiss. */
export function withCautions(step: string, cautions: Cautions): string {
  const { waits_for_limit_until: until, may_expire_first, agent_paused, duplicates } = cautions
  const repeats =
    duplicates &&
    'It may repeat something that is paid or waiting: see duplicates. Unless the person wants both, withdraw it with cancel_proposal, and tell them.'
  const paused =
    agent_paused && 'The owner has paused you, so it cannot be signed until they resume you. Tell the person.'
  if (may_expire_first) {
    const lapses = `It is over the daily limit until ${isoTime(until)}, and may expire before the owner can approve it. Tell the person. Unless the owner raises the limit, propose it again under the same intent_id, without lifetime_seconds.`
    return [repeats, paused, lapses].filter(Boolean).join(' ')
  }
  const waits =
    until &&
    `It is over the daily limit until ${isoTime(until)} at the earliest, and stays in the inbox meanwhile. Do not split it or propose it again.`
  return [repeats, paused, waits, step].filter(Boolean).join(' ')
}
