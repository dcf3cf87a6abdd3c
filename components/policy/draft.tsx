import { createContext, type ReactNode, useContext, useLayoutEffect, useState } from 'react'
import type { Chain } from '../../lib/chain/rpc/chain.ts'
import type { Audience } from '../../lib/core/policy/comparison.ts'
import type { Policy } from '../../lib/core/policy/document.ts'
import type { PolicyDraft } from '../../lib/core/policy/merge.ts'

/** The props that all parts of the policy editor share. `edit` changes the draft, and saves nothing. */
export type Editing = { policy: Policy; audience: Audience; chains: Chain[]; edit: (policy: Policy) => void }

/** `conflicts` names the rules in which the draft overrides a change that was saved elsewhere before its `base`. */
export type Draft = PolicyDraft & { conflicts: string[] }

type DraftState = [draft: Draft | undefined, setDraft: (draft?: Draft) => void]

const DraftContext = createContext<DraftState | undefined>(undefined)

/** Holds unsaved edits of the policy for the whole page, so that they survive a change of section and a lock. */
export function PolicyDraftProvider({ children }: { children: ReactNode }) {
  const [draft, setDraft] = useState<Draft>()
  useLayoutEffect(() => {
    if (!draft) return
    const askBeforeLeaving = (event: Event) => event.preventDefault()
    window.addEventListener('beforeunload', askBeforeLeaving)
    return () => window.removeEventListener('beforeunload', askBeforeLeaving)
  }, [draft])
  return <DraftContext value={[draft, (edited) => setDraft(edited)]}>{children}</DraftContext>
}

export function useDraft(): DraftState {
  const state = useContext(DraftContext)
  if (!state) throw new Error('useDraft needs a PolicyDraftProvider above it.')
  return state
}
