import { type ExternalDataProvider, format, isFieldGroup } from '@ethereum-sourcify/clear-signing'
import { toFunctionSelector, zeroAddress } from 'viem'
import { field } from '../fields.ts'
import { namedField } from '../names.ts'
import { type Field, type FieldValue, opaque } from '../reading.ts'
import { rawValue } from '../value-tree.ts'
import type { FormattedSlot, Phrase } from './formats.ts'
import type { MatchedFormat } from './slots.ts'

// A descriptor's fields as lines of text.

const signature = 'phrases()'
const data = toFunctionSelector(signature)

/**
 * Has the library write some values as text. Its decoder accepts malformed calldata, loops on a false length and
 * guesses types, so it never sees the payload. It gets a function without arguments, whose fields are constants.
 */
async function wordsFor(phrases: Phrase[], matched: MatchedFormat, lookups: ExternalDataProvider): Promise<string[]> {
  const { chainId } = matched.container
  const descriptor = {
    context: { contract: { deployments: [{ chainId, address: zeroAddress }] } },
    metadata: { token: matched.descriptor.metadata.token },
    display: { formats: { [signature]: { fields: phrases.map((phrase) => ({ ...phrase, label: 'Phrase' })) } } },
  }
  // Without a resolver of ours, the library would fetch the registry from GitHub.
  const resolver = {
    index: { calldataIndex: { [`eip155:${chainId}:${zeroAddress}`]: 'phrases' }, typedDataIndex: {} },
    fetchDescriptor: async () => descriptor,
  }
  const { fields, warnings } = await format(
    { chainId, to: zeroAddress, data },
    { descriptorResolverOptions: { type: 'custom', resolver }, externalDataProvider: lookups },
  )
  const words = fields?.flatMap((field) => (isFieldGroup(field) ? [] : [field.value]))
  if (words?.length === phrases.length) return words
  throw opaque(`The descriptor cannot be rendered: ${warnings?.[0]?.message}. (${matched.source})`)
}

function plainly(value: FieldValue): string {
  if (value.type === 'address') return value.address
  if (value.type === 'time') return `Never (${value.seconds})`
  return value.type === 'bytes' ? value.hex : 'text' in value ? value.text : ''
}

/** The library writes an amount of an unnamed token as a bare number, and a recipient of zero as a plain address. */
function withMeaning({ slot, value, lacksUnit, beyond }: FormattedSlot, text: string): string {
  if (lacksUnit && slot.format === 'tokenAmount' && beyond === undefined) return `${text} base units`
  const isZeroPayee = value && namedField(slot.label, value).role === 'zeroPayee'
  return isZeroPayee ? `You, if this contract reads zero as the sender (${text})` : text
}

/** Adds each field's text. A card has no `lookups`, and needs the library only for fields with no typed value. */
export async function withText(
  shown: FormattedSlot[],
  matched: MatchedFormat,
  lookups: ExternalDataProvider | undefined,
) {
  const listed = new Set<string>()
  const resolveToken = async (chainId: number, address: string) => {
    const token = (await lookups?.resolveToken?.(chainId, address)) ?? null
    if (token) listed.add(`${chainId} ${address}`)
    return token
  }
  const phrased = shown.flatMap((one) => (one.phrase && (lookups || !one.value) ? [{ one, phrase: one.phrase }] : []))
  const phrases = phrased.map(({ phrase }) => phrase)
  const words = await wordsFor(phrases, matched, { ...lookups, resolveToken })
  const byField = new Map(phrased.map(({ one }, index) => [one, words[index]]))
  return shown.map((one) => ({
    ...one,
    text: withMeaning(one, byField.get(one) ?? (one.value ? plainly(one.value) : '')),
    isUnlisted: !!one.token && !listed.has(`${one.token.chainId} ${one.token.address.toLowerCase()}`),
  }))
}

type SlotWithText = Awaited<ReturnType<typeof withText>>[number]

/** What a field's text omits: the exact amount behind a word such as "All", and an unlisted token's address. */
export function lostInText({ slot, beyond, token, isUnlisted }: SlotWithText): Field[] {
  const label = slot.label + slot.ordinal
  return [
    ...(beyond === undefined ? [] : [{ label: `${label} (${beyond}) in base units`, value: rawValue(slot.atom) }]),
    ...(token && isUnlisted ? [field.text(`${label} is in base units of`, token.address)] : []),
  ]
}
