import { Button } from '../ui/button.tsx'
import { Hero } from '../ui/heading.tsx'
import { VaultGate } from '../vault/vault-gate.tsx'
import { openSettings } from './layout.tsx'
import { Wallet } from './wallet.tsx'

// Setup happens in a tab, because the popup closes when it loses focus and the owner must copy down a phrase.
function SetUpInTab() {
  return (
    <div className="stack gate" data-screen="no-wallet">
      <Hero symbol="mark" title="Welcome to Countersign">
        Create a wallet, or bring the one that you have.
      </Hero>
      <Button look="primary" onClick={() => openSettings()}>
        Set up Countersign
      </Button>
    </div>
  )
}

export function Popup() {
  return (
    <main className="popup">
      <VaultGate absent={<SetUpInTab />}>
        <Wallet />
      </VaultGate>
    </main>
  )
}
