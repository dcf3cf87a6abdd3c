import { useState } from 'react'
import { Button } from '../../ui/button.tsx'
import { Hero } from '../../ui/heading.tsx'
import { ErrorNotice } from '../../ui/notice.tsx'
import { failureOf, LedgerFailure } from './failures.ts'
import { chooseLedger, chosenChannel } from './hid.ts'
import './ledger.css'

/** The tab in which the owner lets Countersign use a Ledger, for a request that waits in the review window. */
export function ChooseLedger() {
  const [error, setError] = useState<string>()
  async function choose() {
    if (!(await chooseLedger())) throw new LedgerFailure('noneChosen')
    new BroadcastChannel(chosenChannel).postMessage(null)
    window.close()
  }
  return (
    <main className="ledger ledger-tab">
      <Hero symbol="usb" title="Choose your Ledger">
        Plug it in and unlock it, then pick it from the browser’s list. This tab then closes, and your request goes on
        in its own window.
      </Hero>
      <ErrorNotice error={error} />
      <Button look="primary" onClick={() => choose().catch((cause) => setError(failureOf(cause).message))}>
        Show the list
      </Button>
    </main>
  )
}
