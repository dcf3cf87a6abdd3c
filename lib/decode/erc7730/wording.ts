import {
  type DescriptorFieldFormat,
  type ExternalDataProvider,
  format,
  isFieldGroup,
} from '@ethereum-sourcify/clear-signing'
import { toFunctionSelector, zeroAddress } from 'viem'
import { opaque } from '../reading.ts'
import type { Subject } from './slots.ts'

/** One checked number or address, with every parameter given as a literal. */
export type Phrase = Pick<DescriptorFieldFormat, 'format' | 'params'> & { value: string }

const signature = 'phrases()'
const data = toFunctionSelector(signature)

/**
 * The library's words for some values. Its own decoder accepts malformed calldata, loops on a false length and guesses
 * types, so it gets none of the payload: only a function without arguments, whose fields are constants.
 */
export async function wordsFor(phrases: Phrase[], subject: Subject, lookups: ExternalDataProvider): Promise<string[]> {
  const { chainId } = subject.container
  const descriptor = {
    context: { contract: { deployments: [{ chainId, address: zeroAddress }] } },
    metadata: { token: subject.descriptor.metadata.token },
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
  throw opaque(`The descriptor cannot be rendered: ${warnings?.[0]?.message}. (${subject.source})`)
}
