import type { Address } from 'viem'
import { assetSchema } from '../../core/action/asset.ts'
import { address, chainId } from '../../core/action/primitives.ts'
import { invalidParams } from '../../core/action/rpc-error.ts'
import { z } from '../../core/action/zod.ts'
import { type Reader, write } from '../database.ts'
import { storedRecord } from '../records.ts'

const maxOfAccount = { added: 500, hidden: 2000 }

/** An asset without an id stands for its whole collection, which can only be hidden. */
export const nftChoice = z
  .strictObject({ chainId, account: address, asset: assetSchema, choice: z.enum(['added', 'hidden']) })
  .refine(({ asset }) => /^erc(721|1155):/.test(asset), 'must name an NFT')
  .refine(({ asset, choice }) => choice === 'hidden' || asset.includes('/'), "must name the NFT's id")

export type NftChoice = z.output<typeof nftChoice>

/** The NFTs that the owner added to an account's list, or hid from it. No card and no policy reads this. */
export const nftChoices = storedRecord('nfts', z.strictObject({ version: z.literal(1), choices: z.array(nftChoice) }), {
  version: 1,
  choices: [],
})

type Scope = { chainId: number; account: Address }
type Subject = Omit<NftChoice, 'choice'>

const isIn = (scope: Scope) => (each: Scope) => each.chainId === scope.chainId && each.account === scope.account

/** What a choice is about. The record has at most one choice for each. */
export const subjectOf = ({ chainId, account, asset }: Subject) => `nft ${chainId} ${account} ${asset}`

export const listNftChoices = async (reader: Reader, scope: Scope) =>
  (await nftChoices.get(reader)).choices.filter(isIn(scope))

/** Without a `choice`, the wallet forgets what was chosen. */
export function chooseNft({ chainId, account, asset }: Subject, choice?: NftChoice['choice']): Promise<void> {
  const subject = { chainId, account, asset }
  return write(async (writer) => {
    const others = (await nftChoices.get(writer)).choices.filter((each) => subjectOf(each) !== subjectOf(subject))
    const alike = others.filter(isIn(subject)).filter((each) => each.choice === choice)
    if (choice && alike.length >= maxOfAccount[choice]) {
      const wayOut = choice === 'added' ? 'Remove one first.' : 'Show one again first.'
      throw invalidParams(`An account can have ${maxOfAccount[choice]} ${choice} NFTs on a chain. ${wayOut}`)
    }
    await nftChoices.put(writer, { version: 1, choices: choice ? [...others, { ...subject, choice }] : others })
  })
}
