import { useState } from 'react'
import { agentName } from '../../lib/core/action/agent.ts'
import { parse } from '../../lib/core/action/parse.ts'
import { invalidParams } from '../../lib/core/action/rpc-error.ts'
import { type Audience, audiencesOf, isGeneral } from '../../lib/core/policy/comparison.ts'
import { withException, withoutException } from '../../lib/core/policy/edits.ts'
import { parseSite } from '../../lib/core/policy/user-input.ts'
import { nameOfAudience } from '../../lib/core/policy/wording.ts'
import { DialogButton } from '../settings/section.tsx'
import { Button } from '../ui/button.tsx'
import { Field } from '../ui/field.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import type { Editing } from './draft.tsx'
import { EditDialog, RadioOption } from './rule-controls.tsx'

type AudiencesProps = Editing & { onChoose: (audience: Audience) => void }

const kinds = { site: 'One site', agent: 'One agent', owner: 'Your own sends' }
type Kind = keyof typeof kinds

function requesterOf(kind: Kind, text: string): string {
  if (kind !== 'agent') return kind === 'site' ? parseSite(text) : 'owner'
  const name = text.trim().replace(/^agent:\s*/i, '')
  if (name === '') throw invalidParams("Enter the agent's name.")
  return `agent:${parse(agentName, name, "The agent's name")}`
}

function AddException({ policy, edit, onChoose }: AudiencesProps) {
  const [kind, setKind] = useState<Kind>('site')
  const [text, setText] = useState('')
  function apply() {
    const requester = requesterOf(kind, text)
    edit(withException(policy, requester))
    onChoose(requester)
  }
  return (
    <EditDialog
      title="Add an exception"
      lead="It follows the general rules, except those that you change for it."
      onApply={apply}
    >
      <fieldset className="checklist">
        <legend>Who is it for?</legend>
        {(Object.keys(kinds) as Kind[]).map((option) => (
          <RadioOption
            key={option}
            group="kind"
            name={kinds[option]}
            checked={kind === option}
            onChoose={() => setKind(option)}
          />
        ))}
      </fieldset>
      {kind === 'site' && (
        <Field label="Site" hint="Such as app.example. A subdomain is another site." value={text} onChange={setText} />
      )}
      {kind === 'agent' && <Field label="Agent's name" hint="Capitals count." value={text} onChange={setText} />}
    </EditDialog>
  )
}

function leadOf(audience: Audience): string {
  if (audience === 'sites') return 'The general rules for every site, and for what you send yourself.'
  if (audience === 'agents') return 'The general rules for every agent. Their defaults are stricter.'
  return `An exception. What you do not change here follows “${nameOfAudience(audience.startsWith('agent:') ? 'agents' : 'sites')}”.`
}

export function Audiences(props: AudiencesProps) {
  const { policy, audience, edit, onChoose } = props
  return (
    <>
      <fieldset className="audiences">
        <legend className="visually-hidden">Whose rules to show</legend>
        {audiencesOf(policy).map((option) => (
          <button
            key={option}
            type="button"
            className="audience"
            aria-pressed={option === audience}
            onClick={() => onChoose(option)}
          >
            <UntrustedText text={nameOfAudience(option)} />
          </button>
        ))}
        <DialogButton dialog={<AddException {...props} />}>Add an exception</DialogButton>
      </fieldset>
      <div className="audience-lead">
        <p className="muted">{leadOf(audience)}</p>
        {!isGeneral(audience) && (
          <Button look="link" onClick={() => edit(withoutException(policy, audience))}>
            Remove this exception
          </Button>
        )}
      </div>
    </>
  )
}
