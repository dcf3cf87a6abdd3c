import { type Address, zeroAddress } from 'viem'
import { type Asset, contractOf, isFungible } from '../../core/action/asset.ts'
import { endsOf } from '../../core/card/parties.ts'
import type { Directory } from '../../core/policy/directory.ts'
import { read } from '../../storage/database.ts'
import type { CacheScope } from '../../storage/portfolio-cache.ts'
import { loadDirectory, loadKnownAddresses } from '../../storage/settings/directory.ts'
import { listOwnTokens } from '../../storage/settings/tokens.ts'
import type { Resemblance } from '../activity-labels.ts'
import { groupBy } from '../groups.ts'
import type { Approval, History, Transfer } from './store.ts'

// Tells what really happened to an account from what was planted in its logs. It is judged anew at each listing, so
// that adding a token or a contact brings its transfers out of the fold.

/** `claim`: an unlisted token says that the account sent it. `unasked`: it says that the account received it. */
export type Dust = 'zero' | 'tiny' | 'claim' | 'unasked' | 'lookalike'

export async function loadKnowledge({ chainId, account }: CacheScope) {
  const [directory, added, known] = await Promise.all([
    loadDirectory(chainId),
    read((reader) => listOwnTokens(reader, chainId)),
    loadKnownAddresses(),
  ])
  return { ...known, account, directory, added }
}

export type Knowledge = Awaited<ReturnType<typeof loadKnowledge>>

/** Whether a list or the owner vouches for the contract, so that its logs are believed. */
export function isVouchedFor({ directory, added }: Pick<Knowledge, 'directory' | 'added'>, asset: Asset): boolean {
  const contract = contractOf(asset)
  return !contract || asset.startsWith('permit2:') || directory.has(contract) || added.includes(contract)
}

/** Without a price, a tenth of a dollar-like token is tiny, and a hundred-thousandth of anything else. */
function isTiny({ asset, amount }: Transfer, directory: Directory, tokens: History['tokens']): boolean {
  const contract = contractOf(asset)
  const { symbol = '', decimals = 0 } = contract ? (directory.get(contract)?.token ?? tokens[contract] ?? {}) : native
  return isFungible(asset) && amount * (/USD|DAI|EUR/i.test(symbol) ? 10n : 100_000n) < 10n ** BigInt(decimals)
}

const native = { symbol: '', decimals: 18 }

function indexByEnds(addresses: Address[]) {
  const byEnds = groupBy(new Set(addresses), endsOf)
  return (address: Address) =>
    address !== zeroAddress && !!byEnds.get(endsOf(address))?.some((each) => each !== address)
}

export function judgeOf({ transfers, approvals, tokens }: History, known: Knowledge) {
  const { account, directory, familiar, booked, watched } = known
  const isOwnDoing = (entry: Transfer | Approval) =>
    entry.sender === account || ('isSignedHere' in entry && entry.isSignedHere === true)
  const used = new Set([...transfers, ...approvals].filter(isOwnDoing).map(({ asset }) => contractOf(asset)))
  const isBelieved = (asset: Asset) => isVouchedFor(known, asset) || used.has(contractOf(asset))
  const isKnown = (address: Address) => directory.has(address) || familiar.has(address) || booked.includes(address)

  /** Only the account's key, or an allowance that it gave, can make a true token leave it. */
  const isPayment = (each: Transfer) => each.flow === 'out' && each.amount > 0n && isVouchedFor(known, each.asset)
  const paid = new Set(transfers.filter(isPayment).map(({ party }) => party))
  const trusted = [account, ...directory.keys(), ...familiar, ...booked, ...watched, ...paid]
  const imitatesTrusted = indexByEnds(trusted)

  function dustOf(transfer: Transfer): Dust | undefined {
    const { asset, amount, flow, party, sender } = transfer
    if (amount === 0n) return 'zero'
    if (isOwnDoing(transfer) || isPayment(transfer)) return undefined
    const isStranger = !isKnown(party) && !paid.has(party)
    if (isStranger && imitatesTrusted(party)) return 'lookalike'
    if (isBelieved(asset)) return isStranger && isTiny(transfer, directory, tokens) ? 'tiny' : undefined
    if (flow === 'out') return 'claim'
    // A log can name any sender, but a transaction cannot. Spam NFTs are sent in bulk, in the names of others.
    return sender && (isKnown(sender) || (sender === party && !isFungible(asset))) ? undefined : 'unasked'
  }

  const dust = new Map(transfers.map((transfer) => [transfer, dustOf(transfer)]))
  const parties = transfers.filter((transfer) => !dust.get(transfer)).map(({ party }) => party)
  const imitatesAnyone = indexByEnds([...trusted, ...parties])
  /** Of two strangers that look alike, logs cannot tell which is the true one, so both are marked. */
  const isLookalike = (party: Address) => !directory.has(party) && !booked.includes(party) && imitatesAnyone(party)
  return {
    isBelieved,
    dustOf: (transfer: Transfer) => (dust.has(transfer) ? dust.get(transfer) : dustOf(transfer)),
    isLookalike,
    resemblanceOf: (party: Address): Resemblance | undefined =>
      isLookalike(party) ? (imitatesTrusted(party) ? 'known' : 'listed') : undefined,
    /** Whether the owner has named this address or paid it. Having received from it vouches for nothing. */
    isKnown: (party: Address) => isKnown(party) || paid.has(party),
  }
}

export type Judge = ReturnType<typeof judgeOf>
