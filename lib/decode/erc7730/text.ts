import type { ExternalDataProvider } from '@ethereum-sourcify/clear-signing'
import { field } from '../fields.ts'
import type { Field, FieldValue } from '../reading.ts'
import type { Shown } from './parties.ts'
import type { Subject } from './slots.ts'
import { rawValue } from './tree.ts'
import { wordsFor } from './wording.ts'

// A descriptor's fields as lines of text.

function plainly(value: FieldValue): string {
  if (value.type === 'address') return value.address
  if (value.type === 'time') return `Never (${value.seconds})`
  return value.type === 'bytes' ? value.hex : 'text' in value ? value.text : ''
}

/** Without lookups nothing will be rendered as text, so only what has no typed value is put into words. */
export async function inWords(shown: Shown[], subject: Subject, lookups: ExternalDataProvider | undefined) {
  const listed = new Set<string>()
  const resolveToken = async (chainId: number, address: string) => {
    const token = (await lookups?.resolveToken?.(chainId, address)) ?? null
    if (token) listed.add(`${chainId} ${address}`)
    return token
  }
  const phrased = shown.flatMap((one) => (one.phrase && (lookups || !one.value) ? [{ one, phrase: one.phrase }] : []))
  const phrases = phrased.map(({ phrase }) => phrase)
  const words = await wordsFor(phrases, subject, { ...lookups, resolveToken })
  const byField = new Map(phrased.map(({ one }, index) => [one, words[index]]))
  return shown.map((one) => ({
    ...one,
    text: byField.get(one) ?? (one.value ? plainly(one.value) : ''),
    isUnlisted: !!one.token && !listed.has(`${one.token.chainId} ${one.token.address.toLowerCase()}`),
  }))
}

type Worded = Awaited<ReturnType<typeof inWords>>[number]

/** What a line of text loses that the card's typed value keeps. */
export function lostInWords({ slot, beyond, token, isUnlisted }: Worded): Field[] {
  const label = slot.label + slot.ordinal
  return [
    ...(beyond === undefined ? [] : [{ label: `${label} (${beyond}) in base units`, value: rawValue(slot.atom) }]),
    ...(token && isUnlisted ? [field.text(`${label} is in base units of`, token.address)] : []),
  ]
}
