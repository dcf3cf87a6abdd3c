import { useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import { invalidParams } from '../../lib/core/action/rpc-error.ts'
import { type Account, isWatched } from '../../lib/storage/vault.ts'
import { Field } from '../ui/field.tsx'
import { LostPhraseNotice, type NewPhrase, useNewPhrase } from '../vault/new-phrase.tsx'
import { PhraseView, useBackupCheck } from '../vault/phrase.tsx'
import { useSecretFields } from '../vault/secret-fields.tsx'
import { WatchedField, whatWatchingIs } from '../vault/watched-field.tsx'
import { FormDialog } from './dialog.tsx'

const notInBackups = 'Earlier backups do not hold it.'

export function ImportAccount() {
  const secret = useSecretFields()
  async function send() {
    const { address } = await callOwner('accounts.import', { secret: await secret.read() })
    return `Imported ${address}. ${notInBackups}`
  }
  return (
    <FormDialog
      title="Import an account"
      lead="What you enter is encrypted with your password, and never leaves this device."
      submit="Import"
      onSubmit={send}
    >
      {secret.fields}
    </FormDialog>
  )
}

export function WatchAddress() {
  const [text, setText] = useState('')
  const [name, setName] = useState('')
  async function send() {
    const { address } = await callOwner('accounts.watch', { text, name })
    return `Watching ${address}.`
  }
  return (
    <FormDialog title="Watch an address" lead={whatWatchingIs} submit="Watch" onSubmit={send}>
      <WatchedField value={text} onChange={setText} />
      <Field label="Name (optional)" value={name} onChange={setName} />
    </FormDialog>
  )
}

export function AddPhrase({ shown }: { shown: NewPhrase }) {
  const phrase = shown.words
  const { finish } = useNewPhrase()
  const [isWritten, setWritten] = useState(false)
  const check = useBackupCheck(phrase)

  async function add() {
    if (!check.passes()) return undefined
    const { address } = await callOwner('accounts.import', { secret: { kind: 'phrase', phrase } })
    finish()
    return `Added ${address}. ${notInBackups}`
  }

  return isWritten ? (
    <FormDialog
      key="check"
      title="Check your backup"
      lead="Type these words from what you wrote down."
      submit="Add phrase"
      onSubmit={add}
      onBack={() => setWritten(false)}
    >
      {check.fields}
    </FormDialog>
  ) : (
    <FormDialog
      key="phrase"
      title="Write down the new phrase"
      lead="Your other phrases cannot bring back its accounts. Put these words on paper, in order."
      submit="I have written it down"
      onSubmit={async () => void setWritten(true)}
    >
      <LostPhraseNotice phrase={shown} />
      <PhraseView phrase={phrase} />
    </FormDialog>
  )
}

const maxIndex = 2 ** 31 - 1

function parseIndex(typed: string): number | undefined {
  if (typed === '') return undefined
  if (/^\d+$/.test(typed) && Number(typed) <= maxIndex) return Number(typed)
  throw invalidParams(`An index is a whole number from 0 to ${maxIndex}.`)
}

export function DeriveAccount({ secret, all }: { secret: string; all: Account[] }) {
  const [typed, setTyped] = useState('')
  async function send() {
    const { address } = await callOwner('accounts.derive', { secret, index: parseIndex(typed.trim()) })
    const existing = all.find((account) => account.address === address && !isWatched(account))
    if (existing) throw invalidParams(`This wallet already holds that account, as "${existing.name}".`)
    return `Added ${address}.`
  }
  return (
    <FormDialog
      title="Add an account"
      lead="It comes from the same recovery phrase, so there is nothing new to write down."
      submit="Add account"
      onSubmit={send}
    >
      <Field
        label="Index (optional)"
        hint="Leave it empty for the next account. It is the last number of the path m/44'/60'/0'/0/…"
        inputMode="numeric"
        value={typed}
        onChange={setTyped}
      />
    </FormDialog>
  )
}
