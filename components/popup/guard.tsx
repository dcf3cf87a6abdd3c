import { type GuardStatus, type Standing, standingOf } from '../guard/standing.ts'
import { useSteps } from '../guard/steps.tsx'
import { type Scope, useChainQuery } from '../hooks/use-chain-query.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { Icon } from '../ui/icon.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { ErrorNotice, Notice } from '../ui/notice.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { AddressView, HexView } from '../values/value.tsx'
import { openSettings, Page } from './layout.tsx'
import type { ScreenProps, Selection } from './selection.ts'

function usePending(scope: Scope) {
  const setting = useOwnerQuery('guard.setting', scope)
  return {
    pending: setting.state === 'ready' ? setting.data.pending : undefined,
    error: setting.state === 'failed' ? setting.error : undefined,
  }
}

/** What the home screen says of the guard. It is nothing for an account that has no guard and no delegation. */
export function useGuardOnHome({ scope, account }: Selection, status: GuardStatus | undefined, onOpen: () => void) {
  const { pending, error } = usePending(scope)
  const standing =
    status && (status.isOn || status.delegate || pending) ? standingOf(status, pending, account.signer.kind) : undefined
  const isQuiet = standing && !standing.unknown && (standing.tone === 'good' || standing.tone === 'plain')
  const mark = isQuiet && !error && (
    <button type="button" className={`guard-mark tone-${standing.tone}`} onClick={onOpen}>
      <Icon name="guard" />
      {standing.tone === 'good' ? 'Guarded' : `Guard: ${standing.label.toLowerCase()}`}
    </button>
  )
  const warning = standing && !isQuiet && (standing.unknown || !error) && <Warning {...standing} onOpen={onOpen} />
  const notice = (error || warning) && (
    <div className="home-notice stack">
      <ErrorNotice error={error} />
      {warning}
    </div>
  )
  return { mark, notice }
}

function Warning({ label, text, unknown, onOpen }: Standing & { onOpen: () => void }) {
  return (
    <Notice tone={unknown ? 'danger' : 'caution'} role="status">
      <p>
        <strong>
          {unknown ? 'An unknown contract can move everything in this account' : `Guard: ${label.toLowerCase()}`}
        </strong>
      </p>
      <p>{unknown ? <HexView hex={unknown} /> : text}</p>
      <Button look="link" onClick={onOpen}>
        {unknown ? 'Review this delegation' : 'Choose what to do'}
      </Button>
    </Notice>
  )
}

function GuardDetails({
  selection: { scope, account },
  status,
}: Pick<ScreenProps, 'selection'> & { status: GuardStatus }) {
  const { pending } = usePending(scope)
  const { label, tone, text, unknown, steps } = standingOf(status, pending, account.signer.kind)
  // Settings has the dialog that asks for the password.
  const onTurnOff = () => openSettings('guard')
  const { buttons, error } = useSteps({ scope, steps, pendingId: pending?.id, of: account.name, onTurnOff })
  return (
    <>
      <div className="summary">
        <span className={`badge tone-${tone}`}>
          <Icon name={unknown ? 'alert' : 'guard'} />
        </span>
        <h2>{label}</h2>
        <p className="muted">{text}</p>
      </div>
      {status.delegate && (
        <div className="panel party">
          <p className="party-label">Delegated to</p>
          <AddressView address={status.delegate} name={unknown ? undefined : "The guard's contract"} />
        </div>
      )}
      <div className="popup-actions">
        {error}
        <div className="button-row">{buttons}</div>
      </div>
    </>
  )
}

export function GuardScreen({ selection, onBack }: ScreenProps) {
  return (
    <Page name="guard" title="Guard" aside={<UntrustedText text={selection.chain.name} />} onBack={onBack}>
      <Loaded query={useChainQuery('guard.status', selection.scope)}>
        {(status) => <GuardDetails selection={selection} status={status} />}
      </Loaded>
    </Page>
  )
}
