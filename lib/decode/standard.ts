import type { Address } from 'viem'
import { OtherContract, opaque, type TokenFacts } from './reading.ts'

type Standard = TokenFacts['standard']

const nameOf = (standard: Standard | undefined) => `${standard}`.replace('erc', 'ERC-')

/** Picks what a function means on this contract: `approve(B, 0)` revokes on an ERC-20, but grants token 0 on an ERC-721. */
export function chooseByStandard<Reader extends { standard?: Standard }>(
  candidates: Reader[],
  { standard, hasCode }: TokenFacts,
  contract: Address,
  method: string,
): { reader: Reader; cautions: string[] } {
  if (standard === 'none' && !hasCode) {
    throw opaque(`${contract} has no code on this chain, so ${method} would not do what its name says.`)
  }
  const [reader, other] = candidates.filter(
    (one) => standard === 'unchecked' || (one.standard ?? standard) === standard,
  )
  if (!reader) {
    const expected = candidates.map((one) => nameOf(one.standard)).join(' or ')
    throw new OtherContract(
      `${contract} does not answer as an ${expected} token, so Countersign cannot read ${method} on it.`,
    )
  }
  if (!other) return { reader, cautions: [] }
  const [assumed, shared] = [nameOf(reader.standard), nameOf(other.standard)]
  return {
    reader,
    cautions: [`Read as ${assumed} without asking the contract. An ${shared} takes the same bytes.`],
  }
}
