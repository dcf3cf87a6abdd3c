import type { Card } from '../../lib/core/card/model.ts'
import { deviceNames } from '../devices/props.ts'
import { Notice } from '../ui/notice.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'

// What stays in view above a card's buttons when it cannot be approved.

export function WatchOnlyNotice() {
  return (
    <Notice role="note" data-watch-only>
      <strong>Watch-only: nothing can be signed.</strong>
      <p>This is what the account’s owner would see.</p>
    </Notice>
  )
}

type StaleProps = { signer: Card['signer']; reason: string; cause: string }

export function StaleNotice({ signer, reason, cause }: StaleProps) {
  return (
    <Notice tone="caution" role="alert">
      <strong>This review is out of date{signer ? '.' : ', and was not signed.'}</strong>
      <p>
        <UntrustedText text={cause} /> <code>{reason}</code>
      </p>
      {signer && signer.kind !== 'watch' && (
        <p>If your {deviceNames[signer.kind]} signed it, that signature was not used.</p>
      )}
    </Notice>
  )
}
