import { parse as parseJson } from 'lossless-json'
import { useState } from 'react'
import { parse } from '../../lib/action/parse.ts'
import { invalidParams } from '../../lib/action/rpc-error.ts'
import { callOwner } from '../../lib/owner/client.ts'
import { type Policy as Document, policySchema, rulesFor } from '../../lib/policy/document.ts'
import { useAction } from '../hooks/use-action.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { Disclosure } from '../ui/disclosure.tsx'
import { Form, TextArea } from '../ui/field.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { Notice } from '../ui/notice.tsx'
import { PasswordDialog } from './dialog.tsx'
import { useOverlay } from './overlay.tsx'
import { Section } from './section.tsx'

const emptyPolicy: Document = { version: 1 }
const maxLength = 1_000_000

const format = (value: unknown) => JSON.stringify(value, null, 2)
const defaults = format({ sites: rulesFor(emptyPolicy, 'owner'), agents: rulesFor(emptyPolicy, 'agent:any') })

/** Unlike JSON.parse, this parser refuses a rule that is given twice, and does not just keep the last. */
function readJson(text: string): unknown {
  if (text.length > maxLength) throw invalidParams('A policy can be at most 1 MB.')
  try {
    return parseJson(text.trim(), null, Number)
  } catch (error) {
    throw invalidParams(`This is not valid JSON. ${error instanceof Error ? error.message : ''}`)
  }
}

function Editor({ stored }: { stored: Document | null }) {
  const { open } = useOverlay()
  const [draft, setDraft] = useState<string>()
  const { run, error } = useAction()
  const text = draft ?? (stored ? format(stored) : '')

  async function confirm() {
    const policy = parse(policySchema, readJson(text), 'policy')
    async function save(password: string) {
      await callOwner('policy.set', { policy }, password)
      setDraft(undefined)
      return 'The policy was saved.'
    }
    const lead = 'It applies at once. Requests that are waiting must be reviewed again.'
    open(<PasswordDialog title="Save this policy?" lead={lead} submit="Save policy" onSubmit={save} />)
  }

  return (
    <Form onSubmit={() => run(confirm)}>
      {!stored && (
        <Notice tone="danger" role="alert">
          Your policy cannot be read, so nothing is signed. Paste a copy, restore a backup, or start from the defaults,
          which may allow more than yours did.
        </Notice>
      )}
      <TextArea
        label="Policy document"
        hint="JSON. Rules go under sites, agents, or one origin in requesters. A rule that is left out has its default."
        className="code"
        rows={14}
        value={text}
        onChange={setDraft}
        error={error}
      />
      <div className="actions">
        <Button look="primary" type="submit">
          Save
        </Button>
        {!stored && <Button onClick={() => setDraft(format(emptyPolicy))}>Start from the defaults</Button>}
        {stored && draft !== undefined && (
          <Button onClick={() => run(async () => setDraft(undefined))}>Discard changes</Button>
        )}
      </div>
    </Form>
  )
}

export function Policy() {
  return (
    <Section
      title="Policy"
      lead="The rules that a request must meet before you are even asked. What breaks one is refused."
    >
      <Loaded query={useOwnerQuery('policy.get', {})}>{({ policy }) => <Editor stored={policy} />}</Loaded>
      <Disclosure summary="The rules and their defaults">
        <pre className="code quoted">{defaults}</pre>
      </Disclosure>
    </Section>
  )
}
