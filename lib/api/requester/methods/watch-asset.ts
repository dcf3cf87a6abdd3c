import { headOf } from '../../../chain/rpc/blocks.ts'
import { openNetwork } from '../../../chain/rpc/network.ts'
import { readTokenFacts } from '../../../chain/simulate/token-facts.ts'
import { parse } from '../../../core/action/parse.ts'
import { address, chainId, uint256 } from '../../../core/action/primitives.ts'
import { codes, invalidParams, RpcError } from '../../../core/action/rpc-error.ts'
import { z } from '../../../core/action/zod.ts'
import { nowSeconds } from '../../../platform/clock.ts'
import { inspectNft, type Nft } from '../../../portfolio/nfts/holdings.ts'
import { ask } from '../../../signing/queue/questions.ts'
import { read } from '../../../storage/database.ts'
import { listNftChoices } from '../../../storage/settings/nfts.ts'
import { listOwnTokens } from '../../../storage/settings/tokens.ts'
import { accountFor, type Caller, type Method } from '../caller.ts'
import { countRead } from '../read-quota.ts'

/** EIP-747, with MetaMask's types for NFTs. The site's symbol, decimals and image are ignored, since they could be false. */
const asset = z.object({
  type: z
    .string()
    .regex(/^ERC-?(20|721|1155)$/i, 'must be ERC20, ERC721 or ERC1155')
    .transform((type) => type.toLowerCase().replace('-', '') as 'erc20' | Nft['standard']),
  options: z.looseObject({ address, chainId: chainId.nullish() }),
})
const nftOptions = z.object({ address, tokenId: uint256 })

const openHead = async ({ chain }: Caller) => {
  const network = openNetwork(chain)
  return { network, block: await headOf(network, nowSeconds()) }
}

async function watchToken(caller: Caller, { address: token }: z.output<typeof asset>['options']) {
  const { chain } = caller
  if ((await read((reader) => listOwnTokens(reader, chain.id))).includes(token)) return
  await countRead(caller)
  const { network, block } = await openHead(caller)
  const facts = await readTokenFacts(network, token, block.number)
  if (facts.standard === 'erc721' || facts.standard === 'erc1155') {
    const wayOut = `Give the type ${facts.standard.toUpperCase()} and a tokenId.`
    throw invalidParams(`params.options.address: is an NFT collection. ${wayOut}`)
  }
  if (facts.standard !== 'erc20') throw invalidParams(`params.options.address: is no ERC-20 token on ${chain.name}`)
  await ask(caller, { kind: 'asset', chainId: chain.id, token, facts })
}

/** The codes and the first words of these errors are MetaMask's, because sites match them. */
async function watchNft(caller: Caller, type: Nft['standard'], options: z.output<typeof nftOptions>) {
  // The answer tells who holds an NFT, so a site that is not connected could use it to find the owner's account.
  const scope = { chainId: caller.chain.id, account: accountFor(caller) }
  const found = await inspectNft(await openHead(caller), scope.account, options.address, options.tokenId)
  if (!found.asset || !found.exists) {
    const cause = found.asset ? 'The collection has no NFT with this id' : 'There is no NFT collection at this address'
    throw new RpcError(codes.resourceUnavailable, `Unable to verify ownership. ${cause} on ${caller.chain.name}.`)
  }
  const { standard, asset, name, held } = found
  if (held === 0n) throw new RpcError(codes.invalidInput, 'Suggested NFT is not owned by the selected account.')
  if (standard !== type) {
    const message = `Suggested NFT of type ${standard.toUpperCase()} does not match received type ${type.toUpperCase()}.`
    throw new RpcError(codes.invalidInput, message)
  }
  const choices = await read((reader) => listNftChoices(reader, scope))
  if (choices.some((each) => each.asset === asset && each.choice === 'added')) return
  await ask(caller, { kind: 'nft', ...scope, standard, contract: options.address, id: String(options.tokenId), name })
}

export const watchAsset: Method = async (caller, params) => {
  const { type, options } = parse(asset, Array.isArray(params) ? params[0] : params, 'params')
  if ((options.chainId ?? caller.chain.id) !== caller.chain.id) {
    throw invalidParams("params.options.chainId: is not the site's chain")
  }
  if (type === 'erc20') await watchToken(caller, options)
  else await watchNft(caller, type, parse(nftOptions, options, 'params.options'))
  return true
}
