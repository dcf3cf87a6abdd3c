import { useState } from 'preact/hooks'
import type { Chain } from '../../lib/chain/chain.ts'
import { audiencesOf } from '../../lib/policy/comparison.ts'
import type { Policy } from '../../lib/policy/document.ts'
import { useAction } from '../hooks/use-action.ts'
import { Button } from '../ui/button.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { Audiences } from './audiences.tsx'
import { Fees } from './fees.tsx'
import { Limits } from './limits.tsx'
import { SimpleRules } from './rules.tsx'
import { Safeguards } from './safeguards.tsx'
import type { Propose } from './save.tsx'
import { Service } from './service.tsx'

type EditorProps = {
  stored: Policy
  draft?: Policy
  onDraft: (policy?: Policy) => void
  propose: Propose
  chains: Chain[]
  selected: number
}

export function Editor({ stored, draft, onDraft, propose, chains, selected }: EditorProps) {
  const [chosen, setChosen] = useState('sites')
  const { run, busy, error } = useAction()
  const policy = draft ?? stored
  const audience = audiencesOf(policy).includes(chosen) ? chosen : 'sites'
  const edit = (edited: Policy) => onDraft(JSON.stringify(edited) === JSON.stringify(stored) ? undefined : edited)
  const editing = { policy, audience, chains, edit }
  return (
    <>
      <Audiences {...editing} onChoose={setChosen} />
      <SimpleRules {...editing} />
      <Limits {...editing} selected={selected} />
      <Fees {...editing} selected={selected} />
      <Safeguards {...editing} selected={selected} />
      <Service {...editing} />
      {draft && (
        <div className="unsaved">
          <strong role="status">Your changes are not in force yet.</strong>
          <Button onClick={() => onDraft()}>Discard</Button>
          <Button look="primary" busy={busy} onClick={() => run(() => propose('Save these changes?', draft))}>
            Review and save
          </Button>
          <ErrorNotice error={error} />
        </div>
      )}
    </>
  )
}
