import { useState } from 'react'
import type { Hex } from 'viem'
import { createPasskey } from '../../lib/api/owner/authenticator.ts'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { OwnerResult } from '../../lib/api/owner/dispatch.ts'
import { invalidParams } from '../../lib/core/action/rpc-error.ts'
import { FormDialog, PasswordDialog } from '../settings/dialog.tsx'
import { Field } from '../ui/field.tsx'
import { Notice } from '../ui/notice.tsx'
import { useSecretFields } from '../vault/secret-fields.tsx'

export type Enrolled = OwnerResult<'passkeys.list'>

const paperCopyHint = 'Type it from your paper copy: if you lose your passkeys, nothing else can bring it back.'

function OldBackupsNotice({ hasVaultAside }: Pick<Enrolled, 'hasVaultAside'>) {
  return (
    <Notice tone="caution">
      Earlier backups{hasVaultAside && ', and the damaged vault that was kept aside,'} still open with the password
      alone. Delete the backups, and make a new one.
    </Notice>
  )
}

export function Enrol({ hasVaultAside }: Pick<Enrolled, 'hasVaultAside'>) {
  const [name, setName] = useState('My passkey')
  const typed = useSecretFields('What to protect')
  async function send(password: string) {
    const secret = await typed.read()
    await callOwner('passkeys.rehearse', { name, secret }, password)
    await callOwner('passkeys.enrol', { ...(await createPasskey(name, [])), secret }, password)
    return 'The passkey is set up. Signing now needs it.'
  }
  return (
    <PasswordDialog
      title="Set up a passkey"
      lead={`Enter the phrase or key that it is to protect. ${paperCopyHint} Your browser will ask for the passkey twice.`}
      submit="Create passkey"
      onSubmit={send}
    >
      {typed.fields}
      <Field label="Name of the passkey" value={name} onChange={setName} />
      <OldBackupsNotice hasVaultAside={hasVaultAside} />
    </PasswordDialog>
  )
}

export function AddPasskey({ enrolled }: { enrolled: Hex[] }) {
  const [name, setName] = useState(`Passkey ${enrolled.length + 1}`)
  const [made, setMade] = useState<Awaited<ReturnType<typeof createPasskey>>>()
  async function send() {
    if (name.trim() === '') throw invalidParams('Give the passkey a name.')
    if (!made) return void setMade(await createPasskey(name, enrolled))
    await callOwner('passkeys.add', { ...made, name })
    return 'The passkey was added.'
  }
  return (
    <FormDialog
      title="Add a passkey"
      lead={
        made
          ? 'The new passkey works. Now confirm with one that you already have.'
          : 'Any one of your passkeys will do, so a spare keeps you going if you lose the first. Have the new one ready.'
      }
      submit={made ? 'Confirm' : 'Create passkey'}
      onSubmit={send}
    >
      <Field label="Name of the passkey" value={name} onChange={setName} />
    </FormDialog>
  )
}

export function RemovePasskey({ id, name }: { id: Hex; name: string }) {
  async function send(password: string) {
    await callOwner('passkeys.remove', { id }, password)
    return `${name} was removed.`
  }
  return (
    <PasswordDialog
      title={`Remove ${name}?`}
      lead="It will no longer work here. It still opens the backups that were made while it was enrolled."
      submit="Remove passkey"
      isDestructive
      onSubmit={send}
    />
  )
}

export function Protect({ hasVaultAside }: Pick<Enrolled, 'hasVaultAside'>) {
  const typed = useSecretFields('What to protect')
  async function send() {
    await callOwner('passkeys.protect', { secret: await typed.read() })
    return 'Signing with it now needs a passkey.'
  }
  return (
    <FormDialog
      title="Put a phrase or key under your passkeys"
      lead={paperCopyHint}
      submit="Protect it"
      onSubmit={send}
    >
      {typed.fields}
      <OldBackupsNotice hasVaultAside={hasVaultAside} />
    </FormDialog>
  )
}

export function Unprotect() {
  const typed = useSecretFields('What to take out')
  async function send(password: string) {
    await callOwner('passkeys.release', { secret: await typed.read() }, password)
    return 'The password alone now opens it.'
  }
  return (
    <PasswordDialog
      title="Take it out from under your passkeys"
      lead="This needs the phrase or key, and no passkey, so it also works if you have lost them. Once nothing is left under your passkeys, they are all removed."
      submit="Take it out"
      isDestructive
      onSubmit={send}
    >
      {typed.fields}
    </PasswordDialog>
  )
}
