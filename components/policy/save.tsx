import { useState } from 'preact/hooks'
import { callOwner } from '../../lib/owner/client.ts'
import type { OwnerResult } from '../../lib/owner/dispatch.ts'
import type { Policy } from '../../lib/policy/document.ts'
import { FormDialog } from '../settings/dialog.tsx'
import { useOverlay } from '../settings/overlay.tsx'
import { PasswordField } from '../ui/field.tsx'
import { Changes } from './changes.tsx'
import { Warning } from './parts.tsx'

type SaveProps = {
  title: string
  policy: Policy
  preview: OwnerResult<'policy.preview'>
  caution?: string
  onSaved: () => void
}

function SaveDialog({ title, policy, preview, caution, onSaved }: SaveProps) {
  const { replaces, isRepair, needsPassword, needsApprovers, groups, warnings } = preview
  const [password, setPassword] = useState('')
  async function save() {
    if (needsApprovers) {
      await callOwner('approvers.askToLoosen', { policy })
      onSaved()
      location.hash = '#approvers'
      return 'The change waits for your approvers.'
    }
    if (needsPassword) await callOwner('policy.set', { policy, replaces }, password)
    else await callOwner('policy.tighten', { policy, replaces })
    onSaved()
    return 'The policy was saved.'
  }
  const lead = isRepair
    ? 'Your damaged policy may have been stricter. This is how the new one differs from the defaults.'
    : needsApprovers
      ? 'Your present policy stays in force meanwhile.'
      : 'It applies at once. Requests that are waiting must be made again.'
  return (
    <FormDialog title={title} lead={lead} submit={needsApprovers ? 'Ask the approvers' : 'Save policy'} onSubmit={save}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it. */}
      <section className="all-changes stack" aria-label="What changes" tabIndex={0}>
        <Changes groups={groups} none={isRepair ? 'Every rule has its default.' : 'No rule changes its effect.'} />
      </section>
      {[caution, ...warnings].map((text) => text && <Warning key={text} text={text} />)}
      {needsApprovers && (
        <Warning text="This loosens the rule for second approvers, so none of it applies until they have signed it." />
      )}
      {needsPassword && !needsApprovers && (
        <PasswordField
          label="Your password"
          hint={
            isRepair
              ? 'It is needed to allow signing again.'
              : 'It is needed when a rule gets looser, or the approvers change.'
          }
          value={password}
          onChange={setPassword}
        />
      )}
    </FormDialog>
  )
}

/** Every way to a new policy ends here: the worker says what changes, and the owner confirms it. */
export type Propose = (title: string, policy: Policy) => Promise<undefined>

export function usePropose(draft: Policy | undefined, onSaved: () => void): Propose {
  const { open } = useOverlay()
  return async (title, policy) => {
    const preview = await callOwner('policy.preview', { policy })
    const caution = draft && draft !== policy ? 'This also drops the edits that you have not saved.' : undefined
    open(<SaveDialog {...{ title, policy, preview, caution, onSaved }} />)
  }
}
