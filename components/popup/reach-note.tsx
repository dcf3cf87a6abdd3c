import type { ReactNode } from 'react'
import { formatAmount } from '../../lib/core/card/values.ts'
import type { Reach } from '../../lib/portfolio/history/reach.ts'
import type { HistoryState } from '../hooks/use-history.ts'
import { Button } from '../ui/button.tsx'
import { times } from '../values/times.ts'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { SettingsLink } from './layout.tsx'
import './history.css'

export const counted = (count: number, noun: string) => `${formatAmount(count)} ${noun}${count === 1 ? '' : 's'}`

function describeReach({ read, onlyFor, skipped, isWhole }: Reach, chain: string, isStale: boolean): string {
  if (!read) return `No logs of ${chain} have been read.`
  const block = `block ${formatAmount(read.from)}`
  const back = read.since === undefined ? block : `${times.toTheMinute.format(read.since)} (${block})`
  return [
    `The logs of ${chain} have been read back to ${isWhole ? 'its first block' : back}.`,
    isStale && read.until && `Nothing after ${times.toTheMinute.format(read.until)} is known.`,
    onlyFor !== undefined &&
      `Your RPCs search only named contracts, so that covers ${formatAmount(onlyFor)}, with the tokens that you hold first.`,
    skipped > 0 && `${counted(skipped, 'block')} had too many logs to read.`,
  ]
    .filter(Boolean)
    .join(' ')
}

type ReachNoteProps = { history: HistoryState; chain: string; children?: ReactNode }

/** Says how far back the logs were read, and offers to read further. `children` add what the list cannot show. */
export function ReachNote({ history: { reach, isLooking, error, lookFurther }, chain, children }: ReachNoteProps) {
  if (!reach) return null
  const obstacle = isLooking ? undefined : (error ?? reach.obstacle)
  const hasFailed = obstacle !== undefined && (error !== undefined || !reach.isPruned)
  return (
    <div className="reach" data-reach aria-busy={isLooking}>
      <p role="status">
        <UntrustedText
          text={isLooking && !reach.read ? `Reading the logs of ${chain}…` : describeReach(reach, chain, hasFailed)}
        />{' '}
        {obstacle && (
          <span className="reach-obstacle">
            <UntrustedText text={obstacle} />
          </span>
        )}
      </p>
      {children}
      {(hasFailed || reach.canGoFurther) && (
        <Button busy={isLooking} onClick={lookFurther}>
          {hasFailed ? 'Look again' : 'Look further back'}
        </Button>
      )}
      {!isLooking && (reach.obstacle || reach.onlyFor !== undefined) && (
        <SettingsLink section="chains">Add an RPC that serves logs</SettingsLink>
      )}
    </div>
  )
}
