import { Brand } from '../ui/icon.tsx'
import { Onboarding } from '../vault/onboarding.tsx'
import { VaultGate } from '../vault/vault-gate.tsx'
import { Home } from './home.tsx'

export function Options() {
  return (
    <div className="options">
      <header className="page-header">
        <Brand />
      </header>
      <main>
        <VaultGate absent={<Onboarding />}>
          <Home />
        </VaultGate>
      </main>
    </div>
  )
}
