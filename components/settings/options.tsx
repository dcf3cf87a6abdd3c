import { Brand } from '../ui/icon.tsx'
import { Onboarding } from '../vault/onboarding.tsx'
import { VaultGate } from '../vault/vault-gate.tsx'
import { Settings } from './settings.tsx'

export function Options() {
  return (
    <div className="options">
      <header>
        <Brand />
      </header>
      <main>
        <VaultGate absent={<Onboarding />} isTab>
          <Settings />
        </VaultGate>
      </main>
    </div>
  )
}
