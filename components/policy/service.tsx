import { useState } from 'react'
import { parse } from '../../lib/core/action/parse.ts'
import { httpUrl } from '../../lib/core/action/primitives.ts'
import { withService } from '../../lib/core/policy/edits.ts'
import { DialogButton, Group, RowButton } from '../settings/section.tsx'
import { Field } from '../ui/field.tsx'
import type { Editing } from './draft.tsx'
import { EditDialog, RuleRow } from './rule-controls.tsx'

function ServiceDialog({ policy, edit }: Editing) {
  const [url, setUrl] = useState(policy.service?.url ?? '')
  return (
    <EditDialog
      title="Policy service"
      lead="It sees every request, with your addresses and amounts. While it does not answer, nothing is signed."
      onApply={() => edit(withService(policy, parse(httpUrl, url, 'URL')))}
    >
      <Field
        label="URL"
        hint="A decision of Open Policy Agent, or a server that answers as it does."
        value={url}
        onChange={setUrl}
      />
    </EditDialog>
  )
}

export function Service(editing: Editing) {
  const { policy, edit } = editing
  const name = 'Policy service'
  const actions = (
    <>
      <DialogButton of={name} dialog={<ServiceDialog {...editing} />}>
        Change
      </DialogButton>
      {policy.service && (
        <RowButton of={name} onClick={() => edit(withService(policy))}>
          Remove
        </RowButton>
      )}
    </>
  )
  const value = policy.service ? new URL(policy.service.url).host : 'None'
  return (
    <Group title="For everyone">
      <RuleRow name={name} value={value} note={policy.service ? undefined : 'The default'} actions={actions}>
        A server of your choice that is asked about every request. It can refuse one, but never allow what these rules
        refuse.
      </RuleRow>
    </Group>
  )
}
