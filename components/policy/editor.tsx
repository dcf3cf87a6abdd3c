import { useState } from 'react'
import type { Chain } from '../../lib/chain/rpc/chain.ts'
import { audiencesOf } from '../../lib/core/policy/comparison.ts'
import type { Policy } from '../../lib/core/policy/document.ts'
import { rebaseDraft } from '../../lib/core/policy/merge.ts'
import { useAction } from '../hooks/use-action.ts'
import { Button } from '../ui/button.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { Audiences } from './audiences.tsx'
import type { Draft } from './draft.tsx'
import { Fees } from './fees.tsx'
import { Limits } from './limits.tsx'
import { Mismatches, useMismatches } from './mismatches.tsx'
import { Warning } from './rule-controls.tsx'
import { SimpleRules } from './rules.tsx'
import { Safeguards } from './safeguards.tsx'
import { conflictText, type Propose } from './save.tsx'
import { Service } from './service.tsx'

type EditorProps = {
  stored: Policy
  draft?: Draft
  onDraft: (draft?: Draft) => void
  propose: Propose
  chains: Chain[]
  selected: number
}

export function Editor({ stored, draft, onDraft, propose, chains, selected }: EditorProps) {
  const [chosen, setChosen] = useState('sites')
  const { run, busy, error } = useAction()
  const rebased = draft && rebaseDraft(draft, stored)
  const policy = rebased?.policy ?? stored
  const conflicts = [...new Set([...(draft?.conflicts ?? []), ...(rebased?.conflicts ?? [])])]
  const mismatches = useMismatches(policy)
  const audience = audiencesOf(policy).includes(chosen) ? chosen : 'sites'
  const edit = (edited: Policy) =>
    onDraft(JSON.stringify(edited) === JSON.stringify(stored) ? undefined : { base: stored, policy: edited, conflicts })
  const editing = { policy, audience, chains, edit }
  return (
    <>
      <Audiences {...editing} onChoose={setChosen} />
      <Mismatches all={mismatches} audience={audience} about="requester" />
      <SimpleRules {...editing} />
      <Limits {...editing} selected={selected} />
      <Mismatches all={mismatches} audience={audience} about="limits" />
      <Fees {...editing} selected={selected} />
      <Safeguards {...editing} selected={selected} />
      <Service {...editing} />
      {draft && (
        <div className="unsaved">
          <strong role="status">Your changes are not in force yet.</strong>
          <Button onClick={() => onDraft()}>Discard</Button>
          <Button
            look="primary"
            busy={busy}
            onClick={() => run(() => propose('Save these changes?', draft.policy, draft))}
          >
            Review and save
          </Button>
          <Warning text={conflictText(conflicts)} />
          <ErrorNotice error={error} />
        </div>
      )}
    </>
  )
}
