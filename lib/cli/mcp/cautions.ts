import type { Cautions } from '../../sdk/index.ts'

// What a model is told of a proposal that waits for a limit, or that looks like a repeat.

export const isoTime = (seconds: number | undefined) =>
  seconds === undefined ? undefined : new Date(seconds * 1000).toISOString()

export const cautionFields = ({ waits_for_limit_until, duplicates }: Cautions) => ({
  waits_for_limit_until: isoTime(waits_for_limit_until),
  duplicates: duplicates?.map((each) => ({ ...each, of: { ...each.of, at: isoTime(each.of.at) } })),
})

/** `step` is the next step of a waiting proposal that has nothing amiss. */
export function withCautions(step: string, { waits_for_limit_until: until, duplicates }: Cautions): string {
  const repeats =
    duplicates &&
    'It may repeat something that is paid or waiting: see duplicates. Unless the person wants both, withdraw it with cancel_proposal, and tell them.'
  const waits =
    until &&
    `It is over the daily limit until ${isoTime(until)} at the earliest, and stays in the inbox meanwhile. Do not split it or propose it again.`
  return [repeats, waits, step].filter(Boolean).join(' ')
}
