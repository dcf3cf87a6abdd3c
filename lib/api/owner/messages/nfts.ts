import { type Address, keccak256, stringify, toHex } from 'viem'
import { assetSchema } from '../../../core/action/asset.ts'
import { address, chainId } from '../../../core/action/primitives.ts'
import { invalidParams } from '../../../core/action/rpc-error.ts'
import { z } from '../../../core/action/zod.ts'
import { activityStamp } from '../../../portfolio/activity.ts'
import { openView } from '../../../portfolio/chain-view.ts'
import { receivedNfts } from '../../../portfolio/history/nfts.ts'
import { approvedNfts } from '../../../portfolio/nfts/approved.ts'
import { inspectNft, nftOf } from '../../../portfolio/nfts/holdings.ts'
import { parseNft } from '../../../portfolio/nfts/input.ts'
import { listNfts } from '../../../portfolio/nfts/list.ts'
import { draftNftTransfer } from '../../../portfolio/nfts/transfer.ts'
import { listEarlier } from '../../../portfolio/payment.ts'
import { requestAsOwner } from '../../../signing/owner-requests.ts'
import { read } from '../../../storage/database.ts'
import { requireChain } from '../../../storage/settings/chains.ts'
import { policyVersion } from '../../../storage/settings/commit.ts'
import { loadDirectory } from '../../../storage/settings/directory.ts'
import { chooseNft, listNftChoices, nftChoice } from '../../../storage/settings/nfts.ts'
import { command, query } from '../message.ts'

const scope = z.strictObject({ chainId, account: address })
const subject = scope.extend({ asset: assetSchema })

async function addTypedNft({ chainId, account }: z.output<typeof scope>, contract: Address, id: bigint) {
  const view = await openView(await requireChain(chainId))
  const found = await inspectNft(view, account, contract, id)
  if (!found.asset) {
    const causes = {
      'no contract': `There is no contract at this address on ${view.network.chain.name}. If the NFT is on another chain, switch to that one.`,
      erc20: 'This is an ERC-20 token. Add it in the Tokens tab.',
      other: 'The contract at this address is neither an ERC-721 nor an ERC-1155 collection.',
    }
    throw invalidParams(causes[found.standard])
  }
  if (!found.exists) throw invalidParams('This collection has no NFT with that id.')
  if (found.held === 0n) throw invalidParams('This account does not hold that NFT. Check the id, or switch account.')
  await chooseNft({ chainId, account, asset: found.asset }, 'added')
}

export const nftMessages = {
  /** A value that changes whenever the list may have changed. It is read without asking any RPC. */
  'nfts.stamp': query('unlocked', scope, async (wanted) => {
    const stored = await read((reader) =>
      Promise.all([
        listNftChoices(reader, wanted),
        policyVersion(reader, wanted.chainId),
        activityStamp(reader, wanted.account),
      ]),
    )
    return keccak256(toHex(stringify([stored, await receivedNfts(wanted)])))
  }),
  'nfts.list': query('unlocked', scope, async (wanted) => {
    const [chain, directory, choices, approved, received] = await Promise.all([
      requireChain(wanted.chainId),
      loadDirectory(wanted.chainId),
      read((reader) => listNftChoices(reader, wanted)),
      approvedNfts(wanted),
      receivedNfts(wanted),
    ])
    return listNfts(chain, directory, wanted.account, { choices, approved, received })
  }),
  'nfts.add': command('unlocked', scope.extend({ contract: z.string(), id: z.string() }), (typed) => {
    const { contract, id } = parseNft(typed.contract, typed.id)
    return addTypedNft(typed, contract, id)
  }),
  /** Keeps or hides an NFT that is on the list. An asset without an id hides its collection. */
  'nfts.choose': command('unlocked', nftChoice, (wanted) => chooseNft(wanted, wanted.choice)),
  'nfts.forget': command('unlocked', subject, (wanted) => chooseNft(wanted)),
  'nfts.send': command(
    'unlocked',
    subject.extend({ to: address, quantity: z.string().default('1') }),
    async (wanted) => {
      const { chainId, account, to, asset, quantity } = wanted
      const nft = nftOf(asset)
      if (!nft) throw invalidParams('params.asset: must name an NFT and its id')
      const earlier = await read((reader) => listEarlier(reader, chainId, account))
      const view = { ...(await openView(await requireChain(chainId))), directory: await loadDirectory(chainId) }
      const { call, preview } = await draftNftTransfer(view, { account, to, nft }, quantity, earlier)
      return { id: await requestAsOwner(wanted, call, preview) }
    },
  ),
}
