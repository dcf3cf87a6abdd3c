import { useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { OwnerResult } from '../../lib/api/owner/dispatch.ts'
import { changedElsewhere } from '../../lib/core/action/stale-edit.ts'
import type { Policy } from '../../lib/core/policy/document.ts'
import { FormDialog } from '../settings/dialog.tsx'
import { useOverlay } from '../settings/overlay.tsx'
import { PasswordField } from '../ui/field.tsx'
import { mapByIndex } from '../values/map-by-index.tsx'
import { Changes } from './changes.tsx'
import type { Draft } from './draft.tsx'
import { Warning } from './rule-controls.tsx'

type SaveProps = {
  title: string
  preview: OwnerResult<'policy.preview'>
  caution?: string
  onSaved: () => void
}

function SaveDialog({ title, preview, caution, onSaved }: SaveProps) {
  const { policy, replaces, isRepair, needsPassword, needsApprovers, groups, warnings } = preview
  const [password, setPassword] = useState('')
  async function save() {
    if (needsApprovers) {
      if ((await callOwner('policy.preview', { policy })).replaces !== replaces)
        throw changedElsewhere('The policy was changed')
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
      {mapByIndex([caution, ...warnings], (text) => (
        <Warning text={text} />
      ))}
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

export function conflictText(conflicts: string[]): string | undefined {
  if (conflicts.length === 0) return undefined
  return `Changed elsewhere while you were editing: ${conflicts.join('; ')}. Saving replaces that change with yours.`
}

/**
 * Opens the dialog in which the owner confirms a new policy. Edits, imports and restores are all saved through it.
 * `edits` is given if the policy is the draft's.
 */
export type Propose = (title: string, policy: Policy, edits?: Draft) => Promise<undefined>

export function usePropose(draft: Draft | undefined, onSaved: () => void): Propose {
  const { open } = useOverlay()
  return async (title, policy, edits) => {
    const preview = await callOwner('policy.preview', { policy, base: edits?.base })
    const caution = edits
      ? conflictText([...new Set([...edits.conflicts, ...preview.conflicts])])
      : draft && 'This also drops the edits that you have not saved.'
    open(<SaveDialog {...{ title, preview, caution, onSaved }} />)
  }
}
