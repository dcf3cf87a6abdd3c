import * as Secp256k1 from 'ox/Secp256k1'
import * as Signature from 'ox/Signature'
import { type Address, checksumAddress, type Hex } from 'viem'
import type { Grant, Send } from '../action/action.ts'
import { audiencesOf, effectiveRules, isAt, loosensRule } from './comparison.ts'
import type { Policy, Rules, Threshold } from './document.ts'

// The two rules that ask for more than a click on Approve: `require_passkey` and `approvers`.

/**
 * What a signature puts at stake. `usualFee` is the part of `spending` that is a fee at about the going rate, and
 * `draws` the part that uses up earlier allowances.
 */
export type Stake = { chainId: number; spending: Send[]; usualFee: bigint; isUnknown: boolean; draws?: Grant[] }

function isAbove(above: Threshold[] | undefined, { chainId, spending, usualFee, isUnknown }: Stake): boolean {
  if (!above || isUnknown) return true
  return spending.some(({ asset, amount }) => {
    const listed = above.find(isAt({ chain_id: chainId, asset }))
    // The usual fee is exempt, or a list that names only tokens would catch every transaction by its fee.
    return amount > (listed ? BigInt(listed.amount) : asset === 'native' ? usualFee : 0n)
  })
}

export const wantsPasskey = ({ require_passkey: rule }: Rules, stake: Stake) =>
  typeof rule === 'boolean' ? rule : isAbove(rule.above, stake)

/** At least `threshold` of the `addresses` must sign. */
export type ApproverQuorum = { addresses: Address[]; threshold: number }
export type Approval = { approver: Address; signature: Hex }

const without = ({ addresses, threshold }: ApproverQuorum, account: Address): ApproverQuorum => ({
  addresses: addresses.filter((address) => address !== account),
  threshold,
})

export function quorumsToSign({ approvers }: Rules, account: Address, stake: Stake): ApproverQuorum[] {
  return approvers && isAbove(approvers.above, stake) ? [without(approvers, account)] : []
}

/** The quorums that must approve a loosening of `approvers`. Each must hold without any one of the `own` accounts. */
export function quorumsToLoosen(before: Policy, after: Policy, own: Address[]): ApproverQuorum[] {
  const quorums = audiencesOf(before, after).flatMap((audience) => {
    const was = effectiveRules(before, audience)
    if (!was.approvers || !loosensRule('approvers', was, effectiveRules(after, audience))) return []
    const { addresses, threshold } = was.approvers
    // If every approver is needed, none is excluded, or the rule could never be loosened.
    const excluded = threshold < addresses.length ? addresses.filter((address) => own.includes(address)) : []
    return excluded.length > 0
      ? excluded.map((each) => without({ addresses, threshold }, each))
      : [{ addresses, threshold }]
  })
  return [...new Map(quorums.map((quorum) => [JSON.stringify(quorum), quorum])).values()]
}

/** How many more approvers must sign, at the least. Each address counts once, however often it has signed. */
export function shortfall(quorums: ApproverQuorum[], approvals: Approval[]): number {
  const hasSigned = (address: Address) => approvals.some(({ approver }) => approver === address)
  return Math.max(0, ...quorums.map(({ addresses, threshold }) => threshold - addresses.filter(hasSigned).length))
}

/** Recovers the signer synchronously, so that it can run inside a database transaction. */
export function signerOf(hash: Hex, signature: Hex): Address | undefined {
  try {
    return checksumAddress(Secp256k1.recoverAddress({ payload: hash, signature: Signature.fromHex(signature) }))
  } catch {
    return undefined
  }
}

/** The approvals whose signature of `hash` recovers to the approver that they name. */
export const verifiedApprovals = (hash: Hex, approvals: Approval[]) =>
  approvals.filter(({ approver, signature }) => signerOf(hash, signature) === approver)
