import { useState } from 'preact/hooks'
import type { Chain } from '../../lib/chain/chain.ts'
import type { Audience } from '../../lib/policy/comparison.ts'
import type { Policy } from '../../lib/policy/document.ts'

/** What each part of the editor is given. `edit` changes only the draft. */
export type Editing = { policy: Policy; audience: Audience; chains: Chain[]; edit: (policy: Policy) => void }

// Outside the components, so that unsaved edits outlast a visit to the address book, and the wallet locking.
let kept: Policy | undefined

const askBeforeLeaving = (event: Event) => event.preventDefault()

export function useDraft(): [Policy | undefined, (policy?: Policy) => void] {
  const [draft, setDraft] = useState(kept)
  function keep(policy?: Policy) {
    kept = policy
    if (policy) window.addEventListener('beforeunload', askBeforeLeaving)
    else window.removeEventListener('beforeunload', askBeforeLeaving)
    setDraft(policy)
  }
  return [draft, keep]
}
