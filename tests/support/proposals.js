import { expect } from 'countersign/testing'
import { hashTypedData } from 'viem'
import { types as actionTypes, secondsFromNow, struct } from './actions.js'

// Proposes as an outside requester would, from the protocol's text and not with the SDK.

const { Send, Receive, Grant } = actionTypes
const types = {
  Proposal: struct(`string intent_id, string requester, uint256 chain_id, address account, ProposedCall[] calls,
    Send[] send_max, Receive[] receive_min, Grant[] grant_max, string quote_id, uint256 max_fee, uint64 deadline`),
  ProposedCall: struct('address target, uint256 value, string method, bytes calldata'),
  Send,
  Receive,
  Grant,
}

export function hashOfProposal(proposal) {
  const domain = { name: 'Countersign', version: '1', chainId: proposal.chain_id }
  return hashTypedData({ domain, types, primaryType: 'Proposal', message: proposal })
}

/** The lasting part of an action, for an hour and at most 0.01 ETH in fees. */
export function lastingPart(action) {
  const { intent_id, requester, chain_id, account, send_max, receive_min, grant_max, quote_id } = action
  const calls = action.calls.map(({ gas_limit: _, ...call }) => call)
  const latitude = { max_fee: String(10n ** 16n), deadline: secondsFromNow(3600) }
  return { intent_id, requester, chain_id, account, calls, send_max, receive_min, grant_max, quote_id, ...latitude }
}

export const proposing = (dapp) => ({
  draft: async (transactions, fields) => lastingPart((await dapp.prepare(transactions, fields)).action),
  propose: async (proposal, notes) =>
    (await dapp.request('countersign_propose', [{ proposal, ...notes }])).proposal_hash,
  becomes: (proposal, status) => expect.poll(() => dapp.status(hashOfProposal(proposal))).toMatchObject(status),
})

/** The toolbar's badge, and the ids of the notifications that are showing. */
export async function badgeOf(wallet) {
  const page = await wallet.context.newPage()
  await page.goto(`chrome-extension://${wallet.extensionId}/popup.html`)
  const shown = await page.evaluate(async () => ({
    text: await chrome.action.getBadgeText({}),
    notifications: Object.keys(await chrome.notifications.getAll()),
  }))
  await page.close()
  return shown
}
