import type { OwnerResult } from '../../lib/api/owner/dispatch.ts'
import { showAmount } from '../../lib/core/policy/wording.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { UntrustedText } from '../values/untrusted-text.tsx'
import './agent-spending.css'

type Line = OwnerResult<'agents.budget'>['lines'][number]

function SpendingLine({ line, isLimited }: { line: Line; isLimited: boolean }) {
  const { chain, unit, spent, waiting, left, perAction, perDay } = line
  const show = (amount: string) => showAmount(amount, unit)
  const isDenied = isLimited && perDay === undefined && perAction === undefined
  const details = [
    waiting !== '0' && `${show(waiting)} waiting`,
    left !== undefined && `${show(left)} left`,
    perAction !== undefined && `at most ${show(perAction)} at once`,
    isDenied && 'its limits allow no more',
    `on ${chain}`,
  ]
  const share = perDay === undefined || perDay === '0' ? undefined : Number((BigInt(spent) * 100n) / BigInt(perDay))
  return (
    <li>
      <strong>
        <UntrustedText text={perDay === undefined ? show(spent) : `${show(spent)} of ${show(perDay)}`} />
      </strong>
      {share !== undefined && <meter max={100} value={share} aria-label={`Share of the daily limit on ${unit.name}`} />}
      <p>
        <UntrustedText text={details.filter(Boolean).join(' · ')} />
      </p>
    </li>
  )
}

/** What an agent has had signed in the past 24 hours, against its limits. */
export function AgentSpending({ name }: { name: string }) {
  const budget = useOwnerQuery('agents.budget', { name })
  if (budget.state === 'loading') return null
  if (budget.state === 'failed') {
    return (
      <p>
        <UntrustedText text={`Its spending cannot be shown. ${budget.error}`} />
      </p>
    )
  }
  const { isLimited, lines } = budget.data
  if (lines.length === 0)
    return <p>Nothing spent in the past 24 hours · {isLimited ? 'its limits allow no asset' : 'no limits set'}</p>
  return (
    <div className="agent-spending">
      <p>Spent in the past 24 hours{isLimited ? '' : ' · no limits set'}</p>
      <ul>
        {lines.map((line) => (
          <SpendingLine key={`${line.chainId} ${line.asset}`} line={line} isLimited={isLimited} />
        ))}
      </ul>
    </div>
  )
}
