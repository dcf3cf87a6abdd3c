import { NewVaultForm } from './new-vault-form.tsx'
import { useSecretFields } from './secret-fields.tsx'
import { Step } from './step.tsx'

export function ImportWallet({ onCreated, onBack }: { onCreated: () => void; onBack: () => void }) {
  const secret = useSecretFields()
  return (
    <Step
      name="import"
      title="Import a wallet"
      lead="What you enter is encrypted with a password that you choose now, and never leaves this device."
      onBack={onBack}
    >
      <NewVaultForm
        readFirst={async () => ({ secret: await secret.read() })}
        submit="Import wallet"
        onCreated={onCreated}
      >
        {secret.fields}
      </NewVaultForm>
    </Step>
  )
}
