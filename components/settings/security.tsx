import { useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Passkeys } from '../passkeys/passkeys.tsx'
import { PasswordField } from '../ui/field.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { SavingSelect } from '../ui/saving-select.tsx'
import { useNewPasswordFields } from '../vault/new-password-fields.tsx'
import { useSignerKinds } from '../vault/use-signer-kinds.ts'
import { FormDialog } from './dialog.tsx'
import { DialogButton, Group, Item, Section, Tile } from './section.tsx'

const autoLockChoices = [1, 5, 15, 30, 60, 240]

function duration(minutes: number) {
  const [count, unit] = minutes % 60 === 0 ? [minutes / 60, 'hour'] : [minutes, 'minute']
  return new Intl.NumberFormat('en', { style: 'unit', unit, unitDisplay: 'long' }).format(count)
}

function AutoLock({ minutes }: { minutes: number }) {
  const choices = [...new Set([...autoLockChoices, minutes])].sort((a, b) => a - b)
  const select = (
    <SavingSelect
      label="Lock automatically after"
      value={minutes}
      save={(chosen) => callOwner('settings.setAutoLock', { minutes: chosen })}
    >
      {choices.map((choice) => (
        <option key={choice} value={choice}>
          {duration(choice)}
        </option>
      ))}
    </SavingSelect>
  )
  return (
    <Item picture={<Tile icon="clock" />} name="Lock automatically after" actions={select}>
      <p>Counted from your last action. No site can keep it unlocked.</p>
    </Item>
  )
}

function ChangePassword() {
  const [current, setCurrent] = useState('')
  const next = useNewPasswordFields()
  async function send() {
    const newPassword = next.read()
    if (newPassword === undefined) return undefined
    await callOwner('vault.changePassword', { newPassword }, current)
    return 'Your password was changed. Earlier backups still open with the old one.'
  }
  return (
    <FormDialog
      title="Change your password"
      lead="Nobody can reset it for you."
      submit="Change password"
      onSubmit={send}
    >
      <PasswordField label="Current password" value={current} onChange={setCurrent} />
      {next.fields}
    </FormDialog>
  )
}

export function Security() {
  const change = (
    <DialogButton look="secondary" dialog={<ChangePassword />}>
      Change password
    </DialogButton>
  )
  const has = useSignerKinds()
  const holdsSecret = has?.('phrase', 'key')
  const lead = holdsSecret
    ? `Your keys are encrypted on this device. To see ${has?.('phrase') ? 'a phrase or a key' : 'one'}, go to Accounts.`
    : 'This wallet stores no key. While it is locked, no request can be approved.'
  return (
    <Section title="Security" lead={has ? lead : ''}>
      <Loaded query={useOwnerQuery('settings.get', {})}>
        {({ autoLockMinutes }) => (
          <>
            <Group>
              <AutoLock minutes={autoLockMinutes} />
              <Item picture={<Tile icon="grant" />} name="Password" actions={change}>
                <p>It unlocks the wallet, and encrypts {holdsSecret && 'your keys and '}new backups.</p>
              </Item>
            </Group>
            <Passkeys />
          </>
        )}
      </Loaded>
    </Section>
  )
}
