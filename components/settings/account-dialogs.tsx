import { useState } from 'react'
import type { Address } from 'viem'
import { callOwner } from '../../lib/api/owner/client.ts'
import { isDeviceKind, type SignerKind } from '../../lib/core/action/device.ts'
import type { Secret } from '../../lib/keys/secrets.ts'
import type { Account } from '../../lib/storage/vault.ts'
import { deviceNames } from '../devices/props.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { CopyButton } from '../ui/copy-button.tsx'
import { Notice } from '../ui/notice.tsx'
import { PhraseView } from '../vault/phrase.tsx'
import { Dialog, PasswordDialog, RenameDialog } from './dialog.tsx'
import { useOverlay } from './overlay.tsx'
import { AddressItem, Group } from './section.tsx'

const AccountSummary = ({ account }: { account: Account }) => (
  <Group>
    <AddressItem address={account.address} name={account.name} />
  </Group>
)

export function RenameAccount({ account }: { account: Account }) {
  async function send(name: string) {
    await callOwner('accounts.rename', { address: account.address, name, was: account.name })
    return 'The account was renamed.'
  }
  return <RenameDialog of={account} onSubmit={send} />
}

function WhatIsLost({ kind, isLastOfSecret }: { kind: SignerKind; isLastOfSecret: boolean }) {
  if (kind === 'watch') return <Notice>No key is erased. You can watch the address again at any time.</Notice>
  if (isDeviceKind(kind))
    return <Notice>Its key stays on your {deviceNames[kind]}, so you can add the account again.</Notice>
  if (!isLastOfSecret)
    return <Notice>Its recovery phrase stays in the wallet, so you can add the account again.</Notice>
  const erased =
    kind === 'key'
      ? 'Its key will be erased from this browser.'
      : 'It is the last account of its recovery phrase, so the phrase will be erased from this browser too.'
  return <Notice tone="danger">{erased} Unless you have a copy, whatever it holds is lost for good.</Notice>
}

function PasskeysGo({ address }: { address: Address }) {
  const query = useOwnerQuery('passkeys.list', {})
  if (query.state !== 'ready' || query.data.underPasskey.join() !== address) return null
  return (
    <Notice tone="caution">
      Nothing else is under your passkeys, so they are removed too. If your policy asks for a passkey, turn that rule
      off afterwards.
    </Notice>
  )
}

export function RemoveAccount({ account, isLastOfSecret }: { account: Account; isLastOfSecret: boolean }) {
  async function send(password: string) {
    await callOwner('accounts.remove', { address: account.address }, password)
    return `${account.name} was removed.`
  }
  return (
    <PasswordDialog
      title="Remove this account?"
      lead="Its funds stay where they are, and sites lose sight of it."
      submit="Remove account"
      isDestructive
      onSubmit={send}
    >
      <AccountSummary account={account} />
      <WhatIsLost kind={account.signer.kind} isLastOfSecret={isLastOfSecret} />
      <PasskeysGo address={account.address} />
    </PasswordDialog>
  )
}

function SecretView({ secret }: { secret: Secret }) {
  if (secret.kind === 'phrase') {
    return (
      <>
        <PhraseView phrase={secret.phrase} />
        {secret.passphrase && (
          <div className="secret">
            <strong>The words need this passphrase too</strong>
            <code translate="no">{secret.passphrase.normalize('NFC')}</code>
          </div>
        )}
      </>
    )
  }
  return (
    <>
      <div className="secret">
        <code translate="no">{secret.key}</code>
        <CopyButton text={secret.key}>Copy key</CopyButton>
      </div>
      <Notice tone="caution">
        Anyone who has this key can take all that the account holds. No site or helpdesk needs it.
      </Notice>
    </>
  )
}

export function Reveal({ account, what }: { account: Account; what: Secret['kind'] }) {
  const { close } = useOverlay()
  const [secret, setSecret] = useState<Secret>()

  async function send(password: string) {
    setSecret(await callOwner('accounts.reveal', { address: account.address, what }, password))
    return undefined
  }

  if (!secret) {
    return (
      <PasswordDialog
        title={what === 'phrase' ? 'Show the recovery phrase' : `Show the key of ${account.name}`}
        lead="Make sure that nobody can see or record your screen. Whoever asks you for it is trying to rob you."
        submit={`Show ${what}`}
        onSubmit={send}
      />
    )
  }
  return (
    <Dialog title={what === 'phrase' ? 'Your recovery phrase' : `The key of ${account.name}`}>
      <SecretView secret={secret} />
      <Button look="primary" onClick={() => close()}>
        Done
      </Button>
    </Dialog>
  )
}
