import type { ComponentChildren } from 'preact'
import { useState } from 'preact/hooks'
import { browser } from 'wxt/browser'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { Hero } from '../ui/heading.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { RestoreWallet } from './restore-wallet.tsx'
import { UnlockForm } from './unlock-form.tsx'
import './gate.css'

function Locked() {
  return (
    <div className="stack gate" data-screen="unlock">
      <Hero symbol="lock" title="Countersign is locked">
        Enter your password to continue.
      </Hero>
      <UnlockForm />
    </div>
  )
}

/** Offers no new wallet: that would replace a record from which the keys might still be recovered. */
function Damaged({ cause, isTab }: { cause: string | undefined; isTab: boolean }) {
  const [restoring, setRestoring] = useState(false)
  if (restoring) {
    const lead = 'The vault that cannot be read is kept aside, in case something can be recovered from it.'
    return <RestoreWallet lead={lead} onBack={() => setRestoring(false)} />
  }
  return (
    <div className="stack gate" data-screen="damaged">
      <div className="tone-danger">
        <Hero symbol="alert" title="Your keys cannot be read">
          Nothing has been changed or erased.
        </Hero>
      </div>
      <ErrorNotice error={cause} />
      <ol className="advice">
        <li>Restart the browser. The fault may pass.</li>
        <li>Do not remove Countersign: that deletes what it stored.</li>
        <li>With no backup, import your recovery phrase or key in another browser profile.</li>
      </ol>
      <Button look="primary" onClick={() => (isTab ? setRestoring(true) : browser.runtime.openOptionsPage())}>
        Restore a backup
      </Button>
      <Button onClick={() => location.reload()}>Try again</Button>
    </div>
  )
}

type VaultGateProps = {
  absent: ComponentChildren
  /** A popup closes when a file is being chosen, so a backup is restored only in a tab. */
  isTab?: boolean
  children: ComponentChildren
}

/** Draws its children only while the wallet is unlocked. */
export function VaultGate({ absent, isTab = false, children }: VaultGateProps) {
  return (
    <Loaded query={useOwnerQuery('vault.status', {})}>
      {(status) => {
        if (status.state === 'damaged') return <Damaged cause={status.cause} isTab={isTab} />
        if (status.state === 'absent') return absent
        return status.state === 'locked' ? <Locked /> : children
      }}
    </Loaded>
  )
}
