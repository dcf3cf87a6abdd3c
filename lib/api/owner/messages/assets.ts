import { isNativeToken } from '../../../chain/rpc/native-token.ts'
import { readTokenFacts } from '../../../chain/simulate/token-facts.ts'
import { address, chainId } from '../../../core/action/primitives.ts'
import { invalidParams } from '../../../core/action/rpc-error.ts'
import { parseAddress } from '../../../core/action/user-input.ts'
import { z } from '../../../core/action/zod.ts'
import { activityStamp } from '../../../portfolio/activity.ts'
import { type NamedView, openView } from '../../../portfolio/chain-view.ts'
import { draftPayment, largestAmount, listEarlier } from '../../../portfolio/payment.ts'
import { arePricesOn } from '../../../portfolio/prices/latest.ts'
import { findRecipient } from '../../../portfolio/recipient.ts'
import { suggestRecipients } from '../../../portfolio/suggestions.ts'
import { requestAsOwner } from '../../../signing/owner-requests.ts'
import { read } from '../../../storage/database.ts'
import { requireChain } from '../../../storage/settings/chains.ts'
import { policyVersion } from '../../../storage/settings/commit.ts'
import { loadDirectory } from '../../../storage/settings/directory.ts'
import { type GuardScope, hasGuard } from '../../../storage/settings/guards.ts'
import { setPreferences } from '../../../storage/settings/preferences.ts'
import { addToken, listOwnTokens, removeToken } from '../../../storage/settings/tokens.ts'
import { command, query } from '../message.ts'

// Each message names its chain and account, so that it acts on what the popup showed, whatever is selected by then.
const scope = z.strictObject({ chainId, account: address })
const payment = scope.extend({ to: address, token: address.optional() })

/** Pins the chain's latest block, and loads the names of its addresses. */
async function openChain(id: number): Promise<NamedView> {
  const [view, directory] = await Promise.all([openView(await requireChain(id)), loadDirectory(id)])
  return { ...view, directory }
}

const readSender = (sender: GuardScope) =>
  read((reader) => Promise.all([listEarlier(reader, sender.chainId, sender.account), hasGuard(reader, sender)]))

async function addTypedToken(id: number, text: string) {
  const token = parseAddress(text)
  const chain = await requireChain(id)
  if (isNativeToken(id, token)) {
    throw invalidParams(`This is ${chain.currency.symbol} itself, whose balance is already shown.`)
  }
  const { network, block } = await openView(chain)
  const { standard, hasCode } = await readTokenFacts(network, token, block.number)
  if (!hasCode) throw invalidParams(`There is no contract at this address on ${network.chain.name}.`)
  if (standard === 'none') throw invalidParams('The contract at this address is not an ERC-20 token.')
  if (standard !== 'erc20') throw invalidParams('This is an NFT collection. Add one of its items in the NFTs tab.')
  await addToken(id, token)
}

export const assetMessages = {
  'chains.select': command('unlocked', z.strictObject({ chainId }), async (chosen) =>
    setPreferences({ chainId: (await requireChain(chosen.chainId)).id }),
  ),

  /** A value that changes whenever balances or allowances may have changed. It is read without asking any RPC. */
  'assets.stamp': query('unlocked', scope, async ({ chainId, account }) => {
    const parts = await read((reader) =>
      Promise.all([
        policyVersion(reader, chainId),
        listOwnTokens(reader, chainId),
        activityStamp(reader, account, chainId),
      ]),
    )
    return [...parts, await arePricesOn()].join()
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
  'send.max': command('unlocked', payment, async (wanted) => {
    const [earlier, isGuarded] = await readSender(wanted)
    return largestAmount(await openChain(wanted.chainId), { ...wanted, isGuarded }, earlier)
  }),
  'send.review': command('unlocked', payment.extend({ amount: z.string() }), async (wanted) => {
    const [earlier, isGuarded] = await readSender(wanted)
    const view = await openChain(wanted.chainId)
    const { call, preview } = await draftPayment(view, { ...wanted, isGuarded }, wanted.amount, earlier)
    return { id: await requestAsOwner(wanted, call, preview) }
  }),
}
