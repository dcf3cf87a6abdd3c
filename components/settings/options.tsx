import { PolicyDraftProvider } from '../policy/draft.tsx'
import { Brand } from '../ui/icon.tsx'
import { FirstRun } from '../vault/first-run.tsx'
import { NewPhraseProvider } from '../vault/new-phrase.tsx'
import { Onboarding } from '../vault/onboarding.tsx'
import { VaultGate } from '../vault/vault-gate.tsx'
import { Settings } from './settings.tsx'
import { ToastHost } from './toast.tsx'

export function Options() {
  return (
    <div className="options">
      <header>
        <Brand />
      </header>
      <main>
        <ToastHost>
          <NewPhraseProvider>
            <PolicyDraftProvider>
              <VaultGate absent={<Onboarding />} isTab>
                <FirstRun>
                  <Settings />
                </FirstRun>
              </VaultGate>
            </PolicyDraftProvider>
          </NewPhraseProvider>
        </ToastHost>
      </main>
    </div>
  )
}
