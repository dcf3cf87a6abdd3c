import type { Address, Hex } from 'viem'
import type { Send } from '../action/action.ts'
import { audiencesOf, effectiveRules, isAt, loosensRule } from './comparison.ts'
import type { Policy, Rules, Threshold } from './document.ts'

// The two rules that deny nothing, but ask for more than a click: `require_passkey` and `approvers`.

/** What a signature puts at stake. `usualFee` is the part of `spending` that is a fee at about the going rate. */
export type Stake = { chainId: number; spending: Send[]; usualFee: bigint; isUnknown: boolean }

function isAbove(above: Threshold[] | undefined, { chainId, spending, usualFee, isUnknown }: Stake): boolean {
  if (!above || isUnknown) return true
  return spending.some(({ asset, amount }) => {
    const listed = above.find(isAt({ chain_id: chainId, asset }))
    // Otherwise a list of tokens alone would catch every transaction by its fee.
    return amount > (listed ? BigInt(listed.amount) : asset === 'native' ? usualFee : 0n)
  })
}

export const wantsPasskey = ({ require_passkey: rule }: Rules, stake: Stake) =>
  typeof rule === 'boolean' ? rule : isAbove(rule.above, stake)

/** So many of these must have signed. */
export type Demand = { addresses: Address[]; threshold: number }
export type Approval = { approver: Address; signature: Hex }

const without = ({ addresses, threshold }: Demand, account: Address): Demand => ({
  addresses: addresses.filter((address) => address !== account),
  threshold,
})

export function demandsToSign({ approvers }: Rules, account: Address, stake: Stake): Demand[] {
  return approvers && isAbove(approvers.above, stake) ? [without(approvers, account)] : []
}

/** The quorum of each rule that is loosened, as each of the owner's `own` accounts would have to meet it. */
export function demandsToLoosen(before: Policy, after: Policy, own: Address[]): Demand[] {
  const demands = audiencesOf(before, after).flatMap((audience) => {
    const was = effectiveRules(before, audience)
    if (!was.approvers || !loosensRule('approvers', was, effectiveRules(after, audience))) return []
    const { addresses, threshold } = was.approvers
    // Where every approver is needed, leaving one out would make the rule last for ever.
    const excluded = threshold < addresses.length ? addresses.filter((address) => own.includes(address)) : []
    return excluded.length > 0
      ? excluded.map((each) => without({ addresses, threshold }, each))
      : [{ addresses, threshold }]
  })
  return [...new Map(demands.map((demand) => [JSON.stringify(demand), demand])).values()]
}

/** How many more approvers must sign, at the least. Each address counts once, however often it has signed. */
export function shortfall(demands: Demand[], approvals: Approval[]): number {
  const hasSigned = (address: Address) => approvals.some(({ approver }) => approver === address)
  return Math.max(0, ...demands.map(({ addresses, threshold }) => threshold - addresses.filter(hasSigned).length))
}
