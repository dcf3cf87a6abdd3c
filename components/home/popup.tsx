import { browser } from 'wxt/browser'
import { Button } from '../ui/button.tsx'
import { Hero } from '../ui/heading.tsx'
import { Brand } from '../ui/icon.tsx'
import { VaultGate } from '../vault/vault-gate.tsx'
import { Home } from './home.tsx'

const openOptions = () => browser.runtime.openOptionsPage()

// The popup closes as soon as it loses the focus, which is no place to write down a phrase.
function SetUpInTab() {
  return (
    <div className="stack gate" data-screen="no-wallet">
      <Hero symbol="mark" title="Welcome to Countersign">
        Create a wallet, or bring the one that you have.
      </Hero>
      <Button look="primary" onClick={openOptions}>
        Set up Countersign
      </Button>
    </div>
  )
}

export function Popup() {
  return (
    <div className="popup">
      <header className="page-header">
        <Brand />
        <Button look="link" onClick={openOptions}>
          Settings
        </Button>
      </header>
      <main>
        <VaultGate absent={<SetUpInTab />}>
          <Home />
        </VaultGate>
      </main>
    </div>
  )
}
