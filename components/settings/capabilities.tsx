import { useCallback, useEffect, useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { Diagnosis, Finding, RpcReport } from '../../lib/chain/doctor/finding.ts'
import type { Chain } from '../../lib/chain/rpc/chain.ts'
import { describeError } from '../hooks/use-action.ts'
import type { Query } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { Icon, Spinner } from '../ui/icon.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { mapByIndex } from '../values/map-by-index.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { ChainForm } from './chain-form.tsx'
import { Dialog } from './dialog.tsx'
import { useOverlay } from './overlay.tsx'
import { DialogButton } from './section.tsx'
import './capabilities.css'

const marks = {
  ok: { icon: 'check', word: 'Works' },
  note: { icon: 'info', word: 'Note' },
  problem: { icon: 'alert', word: 'Problem' },
} as const

function Findings({ findings }: { findings: Finding[] }) {
  return (
    <ul className="findings">
      {mapByIndex(findings, ({ topic, verdict, text, advice }) => (
        <li data-verdict={verdict}>
          <Icon name={marks[verdict].icon} />
          <span>
            <span className="visually-hidden">{marks[verdict].word}. </span>
            <strong>{topic}:</strong> <UntrustedText text={text} />
            {advice && <small>{advice}</small>}
          </span>
        </li>
      ))}
    </ul>
  )
}

/** An RPC's findings start open only if it has a problem, so that the summary is what the owner reads first. */
function Rpc({ name, findings }: RpcReport) {
  const hasProblem = findings.some(({ verdict }) => verdict === 'problem')
  const notes = findings.filter(({ verdict }) => verdict === 'note').length
  const inBrief = notes === 0 ? 'All works' : notes === 1 ? '1 note' : `${notes} notes`
  return (
    <details className="rpc-report" open={hasProblem}>
      <summary>
        <Icon name="right" />
        <strong>
          <UntrustedText text={name} />
        </strong>
        <span data-verdict={hasProblem ? 'problem' : notes > 0 ? 'note' : 'ok'}>
          {hasProblem ? 'Problem' : inBrief}
        </span>
      </summary>
      <Findings findings={findings} />
    </details>
  )
}

/** It costs dozens of calls to each RPC, so unlike a query it is not repeated when something in the wallet changes. */
function useDiagnosis(id: number): Query<Diagnosis> {
  const [query, setQuery] = useState<Query<Diagnosis>>({ state: 'loading' })
  const check = useCallback(() => {
    setQuery({ state: 'loading' })
    callOwner('chains.probe', { id }).then(
      (data) => setQuery({ state: 'ready', data }),
      (error) => setQuery({ state: 'failed', error: describeError(error), retry: check }),
    )
  }, [id])
  useEffect(check, [check])
  return query
}

export function CheckRpcs({ chain }: { chain: Chain }) {
  const { close } = useOverlay()
  const query = useDiagnosis(chain.id)
  return (
    <Dialog title={`What works on ${chain.name}`} lead="Tried just now, without your accounts or funds.">
      {query.state === 'loading' ? (
        <p className="checking" role="status">
          <Spinner />
          Trying each RPC. This can take a minute.
        </p>
      ) : (
        <Loaded query={query}>
          {({ rpcs, summary }) => (
            <>
              <Findings findings={summary} />
              <div className="rpc-reports">
                {mapByIndex(rpcs, (report) => (
                  <Rpc {...report} />
                ))}
              </div>
            </>
          )}
        </Loaded>
      )}
      <div className="button-row">
        <Button onClick={() => close()}>Close</Button>
        <DialogButton look="secondary" dialog={<ChainForm chain={chain} />}>
          Edit RPCs
        </DialogButton>
      </div>
    </Dialog>
  )
}
