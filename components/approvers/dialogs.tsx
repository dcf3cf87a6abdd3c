import { useState } from 'react'
import type { Address } from 'viem'
import { callOwner } from '../../lib/api/owner/client.ts'
import { invalidParams } from '../../lib/core/action/rpc-error.ts'
import { isWatched } from '../../lib/storage/vault.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { FormDialog, PasswordDialog } from '../settings/dialog.tsx'
import { download } from '../settings/download.ts'
import { CopyButton } from '../ui/copy-button.tsx'
import { Select, TextArea } from '../ui/field.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { FileField, readChosenFile } from '../vault/file-field.tsx'

type IdProps = { id: string }

/** A text box with a file picker. A chosen file is read into the box, so the box always shows what is submitted. */
function usePastedText(label: string, what: string) {
  const [text, setText] = useState('')
  const [error, setError] = useState<string>()
  async function choose(file: File | undefined) {
    setError(undefined)
    if (file) await readChosenFile(file, what).then(setText, ({ message }) => setError(message))
  }
  function type(typed: string) {
    setError(undefined)
    setText(typed)
  }
  const fields = (
    <>
      <TextArea label={label} rows={5} value={text} error={error} onChange={type} />
      <FileField label="Or choose its file" hint="Saved as UTF-8." onChange={choose} />
    </>
  )
  return { text, fields }
}

export function ShareRequest({ id }: IdProps) {
  return (
    <Loaded query={useOwnerQuery('approvers.request', { id })}>
      {({ text }) => (
        <FormDialog
          title="Send this to each approver"
          lead="It holds no key, but shows what you are about to do. They open it in their own Countersign, or sign it as typed data in any wallet."
          submit="Download"
          onSubmit={async () => `Downloading ${download('request', 'json', [text])}.`}
        >
          <TextArea label="The request" rows={6} readOnly value={text} onChange={() => undefined} />
          <div>
            <CopyButton text={text}>Copy the request</CopyButton>
          </div>
        </FormDialog>
      )}
    </Loaded>
  )
}

export function AddApproval({ id }: IdProps) {
  const { text, fields } = usePastedText('Paste the approval or signature', 'an approval')
  async function send() {
    const { added, missing } = await callOwner('approvers.add', { id, text })
    return `${added === 1 ? 'The approval was' : `${added} approvals were`} added. ${missing === 0 ? 'That is enough.' : `${missing} to go.`}`
  }
  return (
    <FormDialog
      title="Add an approval"
      lead="It counts only if a listed approver signed exactly this request."
      submit="Add"
      onSubmit={send}
    >
      {fields}
    </FormDialog>
  )
}

export function RejectRequest({ id }: IdProps) {
  async function send() {
    await callOwner('inbox.reject', { id })
    return 'The request was rejected.'
  }
  return (
    <FormDialog
      title="Reject this request?"
      lead="The approvals collected for it are discarded too."
      submit="Reject"
      isDestructive
      onSubmit={send}
    />
  )
}

export function ApplyPolicyChange({ id }: IdProps) {
  async function send(password: string) {
    await callOwner('approvers.loosen', { id }, password)
    return 'The policy was saved.'
  }
  return (
    <PasswordDialog
      title="Apply this change?"
      lead="Your approvers have signed it. It applies at once."
      submit="Save policy"
      onSubmit={send}
    />
  )
}

export function Cosign() {
  const { text, fields } = usePastedText('Paste the request', 'a request')
  const [chosen, setChosen] = useState<Address>()
  async function send(account: Address | undefined) {
    if (!account)
      throw invalidParams('Every account here is watch-only. Import a key or connect a device, in Accounts.')
    await callOwner('approvers.cosign', { text, account })
    return 'It opens in the review window. Once you approve it, the approval is listed here.'
  }
  return (
    <Loaded query={useOwnerQuery('accounts.list', {})}>
      {({ accounts: all, selected }) => {
        const accounts = all.filter((each) => !isWatched(each))
        const signer = chosen ?? (accounts.find(({ address }) => address === selected) ?? accounts[0])?.address
        return (
          <FormDialog
            title="Approve for someone else"
            lead="Countersign believes nothing that the request says. It decodes and simulates it again, under your own policy."
            submit="Review"
            onSubmit={() => send(signer)}
          >
            {fields}
            <Select
              label="Sign as"
              hint="The account that their policy lists."
              value={signer}
              onChange={({ currentTarget: target }) => setChosen(target.value as Address)}
            >
              {accounts.map(({ address, name }) => (
                <option key={address} value={address}>
                  {`${name} (${address.slice(0, 10)}…)`}
                </option>
              ))}
            </Select>
          </FormDialog>
        )
      }}
    </Loaded>
  )
}
