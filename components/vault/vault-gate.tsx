import { type ReactNode, useState } from 'react'
import { browser } from 'wxt/browser'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { Hero } from '../ui/heading.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { RestoreWallet } from './restore-wallet.tsx'
import { UnlockForm } from './unlock-form.tsx'
import { useActivity } from './use-activity.ts'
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

/** It does not offer to create a wallet, which would overwrite a record that the keys might be recovered from. */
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
        <li>With no backup, add your accounts again in another browser profile.</li>
      </ol>
      <Button look="primary" onClick={() => (isTab ? setRestoring(true) : browser.runtime.openOptionsPage())}>
        Restore a backup
      </Button>
      <Button onClick={() => location.reload()}>Try again</Button>
    </div>
  )
}

type VaultGateProps = {
  absent: ReactNode
  /** A popup closes when a file is being chosen, so a backup is restored only in a tab. */
  isTab?: boolean
  children: ReactNode
}

/** Draws its children only while the wallet is unlocked. */
export function VaultGate({ absent, isTab = false, children }: VaultGateProps) {
  const query = useOwnerQuery('vault.status', {})
  useActivity(query.state === 'ready' && query.data.state === 'unlocked')
  return (
    <Loaded query={query}>
      {(status) => {
        if (status.state === 'damaged') return <Damaged cause={status.cause} isTab={isTab} />
        if (status.state === 'absent') return absent
        return status.state === 'locked' ? <Locked /> : children
      }}
    </Loaded>
  )
}
