import { type Address, formatUnits } from 'viem'
import { isUnlimited } from '../../action/asset.ts'
import { field } from '../fields.ts'
import { type Caution, caution, danger } from '../reading.ts'

// What the readings of signed orders share.

export const divertedProceeds = danger('You pay, and the proceeds go to another address.')

export const unlimitedAmount = danger(
  'The amount is too large to be a limit. This could take any amount of your tokens.',
)

/** The dangers of an order that gives at most `given` for at least `asked`. */
export const amountCautions = (given: bigint, asked: bigint): Caution[] => [
  ...(asked === 0n ? [danger('This order sets no minimum, so it can return nothing at all.')] : []),
  ...(isUnlimited(given) ? [unlimitedAmount] : []),
]

/** The limits still count, because the maker may be a contract account that accepts this key's signature. */
export const makerCautions = (maker: Address, account: Address | undefined): Caution[] =>
  account && maker !== account ? [caution(`This is an order of ${maker}, not of your account.`)] : []

export const filledInPart = field.text('Filled', 'In whole or in part, at this price or better')

export const percentOf = (basisPoints: bigint) => `${formatUnits(basisPoints, 2)}%`
