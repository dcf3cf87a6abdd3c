import type { ReactNode } from 'react'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { Hero } from '../ui/heading.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { UnlockForm } from './unlock-form.tsx'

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
function Damaged({ cause }: { cause: string | undefined }) {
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
        <li>To reach your funds now, import your recovery phrase or key in another browser profile.</li>
      </ol>
      <Button onClick={() => location.reload()}>Try again</Button>
    </div>
  )
}

/** Draws its children only while the wallet is unlocked. */
export function VaultGate({ absent, children }: { absent: ReactNode; children: ReactNode }) {
  return (
    <Loaded query={useOwnerQuery('vault.status', {})}>
      {(status) => {
        if (status.state === 'damaged') return <Damaged cause={status.cause} />
        if (status.state === 'absent') return absent
        return status.state === 'locked' ? <Locked /> : children
      }}
    </Loaded>
  )
}
