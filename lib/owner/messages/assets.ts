import { assetSchema } from '../../action/asset.ts'
import { address, chainId } from '../../action/primitives.ts'
import { invalidParams } from '../../action/rpc-error.ts'
import { parseAddress } from '../../action/typed.ts'
import { z } from '../../action/zod.ts'
import { activityStamp, listActivity } from '../../assets/activity.ts'
import { readAllowances, revocationOf } from '../../assets/allowances.ts'
import { readBalances } from '../../assets/balances.ts'
import { largestAmount, paymentCall } from '../../assets/payment.ts'
import { findRecipient } from '../../assets/recipient.ts'
import { suggestRecipients } from '../../assets/suggestions.ts'
import { openView } from '../../assets/view.ts'
import { readTokenFacts } from '../../chain/tokens.ts'
import { requestAsOwner } from '../../review/owner-request.ts'
import { requireChain } from '../../settings/chains.ts'
import { policyVersion } from '../../settings/commit.ts'
import { loadDirectory } from '../../settings/directory.ts'
import { setPreferences } from '../../settings/preferences.ts'
import { addToken, listOwnTokens, removeToken } from '../../settings/tokens.ts'
import { read, startingWith } from '../../store/database.ts'
import { command, query } from '../message.ts'

// Each message names its chain and account, so that it acts on what the popup showed, whatever is selected by then.
const scope = z.strictObject({ chainId, account: address })
const payment = scope.extend({ to: address, token: address.optional() })
const cursor = z.strictObject({ signedAt: z.number(), id: z.string() })

const lookAt = async (id: number) => Promise.all([openView(await requireChain(id)), loadDirectory(id)])

async function addTypedToken(id: number, text: string) {
  const token = parseAddress(text)
  const { network, block } = await openView(await requireChain(id))
  const { standard, hasCode } = await readTokenFacts(network, token, block.number)
  if (!hasCode) throw invalidParams(`There is no contract at this address on ${network.chain.name}.`)
  if (standard === 'none') throw invalidParams('The contract at this address is not an ERC-20 token.')
  if (standard !== 'erc20') throw invalidParams('This is an NFT collection. Only ERC-20 tokens can be added.')
  await addToken(id, token)
}

export const assetMessages = {
  'chains.select': command('unlocked', z.strictObject({ chainId }), async (chosen) =>
    setPreferences({ chainId: (await requireChain(chosen.chainId)).id }),
  ),

  /** Needs no RPC, and changes when the wallet knows that balances or allowances may have. */
  'assets.stamp': query('unlocked', scope, ({ chainId, account }) =>
    read(async (reader) => {
      const parts = [policyVersion(reader, chainId), listOwnTokens(reader, chainId), activityStamp(reader, account)]
      return (await Promise.all(parts)).join()
    }),
  ),
  'assets.balances': query('unlocked', scope, async ({ chainId, account }) => {
    const added = await read((reader) => listOwnTokens(reader, chainId))
    return readBalances(...(await lookAt(chainId)), account, added)
  }),
  'tokens.add': command('unlocked', z.strictObject({ chainId, address: z.string() }), (token) =>
    addTypedToken(token.chainId, token.address),
  ),
  'tokens.remove': command('unlocked', z.strictObject({ chainId, address }), (token) =>
    removeToken(token.chainId, token.address),
  ),

  'send.suggestions': query('unlocked', scope.extend({ text: z.string() }), ({ chainId, account, text }) =>
    read((reader) => suggestRecipients(reader, chainId, account, text)),
  ),
  'send.recipient': command('unlocked', z.strictObject({ chainId, text: z.string() }), async ({ chainId, text }) =>
    findRecipient(await requireChain(chainId), text),
  ),
  'send.max': command('unlocked', payment, async (wanted) => largestAmount(...(await lookAt(wanted.chainId)), wanted)),
  'send.review': command('unlocked', payment.extend({ amount: z.string() }), async (wanted) => {
    const call = await paymentCall(...(await lookAt(wanted.chainId)), wanted, wanted.amount)
    return { id: await requestAsOwner({ chainId: wanted.chainId, account: wanted.account, calls: [call] }) }
  }),

  'allowances.list': query('unlocked', scope, async ({ chainId, account }) => {
    const grants = await read((reader) => reader.objectStore('grants').getAll(startingWith(chainId, account)))
    return grants.length === 0 ? [] : readAllowances(...(await lookAt(chainId)), account, grants)
  }),
  'allowances.revoke': command(
    'unlocked',
    scope.extend({ asset: assetSchema, spender: address }),
    async ({ chainId, account, asset, spender }) => ({
      id: await requestAsOwner({ chainId, account, calls: [revocationOf(asset, spender)] }),
    }),
  ),

  'activity.list': query('unlocked', z.strictObject({ account: address, before: cursor.optional() }), (page) =>
    read((reader) => listActivity(reader, page.account, page.before)),
  ),
}
