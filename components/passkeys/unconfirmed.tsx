import { useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { OwnerResult } from '../../lib/api/owner/dispatch.ts'
import { FormDialog } from '../settings/dialog.tsx'
import { Notice } from '../ui/notice.tsx'
import { Rows } from '../values/rows.tsx'

export function CheckSettings() {
  const [found, setFound] = useState<OwnerResult<'passkeys.listUnconfirmed'>>()

  async function check() {
    const unconfirmed = await callOwner('passkeys.listUnconfirmed', {})
    if (unconfirmed.length === 0) return 'Nothing was added or loosened without your passkey.'
    return void setFound(unconfirmed)
  }

  if (!found) {
    return (
      <FormDialog
        title="Check my settings"
        lead="Your passkey seals the settings that you confirm with it. This looks for anything that was added or loosened in another way."
        submit="Check"
        onSubmit={check}
      />
    )
  }

  const keep = async () => {
    await callOwner('passkeys.confirm', { fingerprints: found.map(({ fingerprint }) => fingerprint) })
    return 'These settings are confirmed.'
  }
  return (
    <FormDialog
      key="found"
      title="Changed without your passkey"
      submit="These are mine: keep them"
      isDestructive
      onSubmit={keep}
    >
      <Notice tone="danger">
        If you did not make these changes, something has had control of this browser. Cancel, and undo each in its own
        section. Until you do one or the other, your passkey approves nothing
        {found.every(({ lostGuard }) => lostGuard) && ' that the guard would have checked'}.
      </Notice>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it. */}
      <section className="all-changes" aria-label="What changed" tabIndex={0}>
        <Rows rows={found.map(({ label, value }) => ({ label, value: { type: 'foreign', text: value } }))} />
      </section>
    </FormDialog>
  )
}
