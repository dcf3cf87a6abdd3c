import { useState } from 'preact/hooks'
import type { Breakdown } from '../../lib/card/model.ts'
import type { Lesson } from '../../lib/decode/lessons/lesson.ts'
import { callOwner } from '../../lib/owner/client.ts'
import type { RefusalNotice } from '../../lib/prompts/screen.ts'
import { useAction } from '../hooks/use-action.ts'
import { useArmed } from '../hooks/use-armed.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { DecisionButton } from '../review/decision.tsx'
import { Button } from '../ui/button.tsx'
import { Field, Form, PasswordField } from '../ui/field.tsx'
import { ErrorNotice, Notice } from '../ui/notice.tsx'
import { Foreign } from '../values/foreign.tsx'
import { Rows } from '../values/rows.tsx'
import { HexView } from '../values/value.tsx'
import { UnlockForm } from '../vault/unlock-form.tsx'
import './teaching.css'

type Unread = NonNullable<RefusalNotice['unread']>
type Preview = { lesson: Lesson; call?: Breakdown | undefined }

const risks: Partial<Record<Lesson['kind'], string>> = {
  sourcify: 'Verified means that the source is public, not that it is safe. Its author chose these names.',
  signature: 'Anyone can make a harmless name fit a selector. Never use a signature that the site gave you.',
  type: 'Countersign will show these fields, but cannot tell what signing them does. It could give away your funds.',
}

function Confirm({
  preview: { lesson, call },
  unread,
  back,
  done,
}: {
  preview: Preview
  unread: Unread
  back(): void
  done(): void
}) {
  const { run, busy, error } = useAction()
  const armed = useArmed(lesson.name)
  const [password, setPassword] = useState('')
  const store = () =>
    call ? callOwner('lessons.add', { lessons: [lesson], group: '' }) : callOwner('lessons.trust', { lesson }, password)
  const add = () => run(() => store().then(done))
  return (
    <>
      <h2>
        <Foreign text={call ? `${lesson.name} reads this as` : `Trust ${lesson.name} for this contract?`} />
      </h2>
      {call ? <Rows rows={call.rows} /> : <HexView hex={unread.contract} />}
      {lesson.kind === 'type' && (
        <p className="lesson lesson-reads">
          <Foreign text={lesson.encodedType} />
        </p>
      )}
      <Notice tone="caution">{risks[lesson.kind]}</Notice>
      {!call && <PasswordField label="Your password" value={password} onChange={setPassword} />}
      <ErrorNotice error={error} />
      <div className="button-row" ref={(row) => row?.scrollIntoView({ block: 'nearest' })}>
        <Button onClick={back}>Back</Button>
        <DecisionButton look="primary" disabled={!armed} busy={busy} onPress={add}>
          {call ? 'Teach it' : 'Trust it'}
        </DecisionButton>
      </div>
    </>
  )
}

function Choices({ unread, show }: { unread: Unread; show(preview: Preview): void }) {
  const [signature, setSignature] = useState<string>()
  const { run, busy, error } = useAction(signature)
  const contract = { chainId: unread.chainId, address: unread.contract }
  if (!('calldata' in unread)) {
    const lesson: Lesson = {
      kind: 'type',
      name: unread.primaryType,
      encodedType: unread.encodedType,
      contracts: [contract],
    }
    return <Button onClick={() => show({ lesson })}>Trust this type…</Button>
  }
  const asked = { contract, calldata: unread.calldata }
  if (signature !== undefined) {
    return (
      <Form onSubmit={() => run(() => callOwner('lessons.previewSignature', { ...asked, signature }).then(show))}>
        <Field
          label="Function signature"
          hint="Such as stake(address to, uint256 amount)"
          autoFocus
          value={signature}
          onChange={setSignature}
          error={error}
        />
        <div className="button-row">
          <Button onClick={() => run(async () => setSignature(undefined))}>Back</Button>
          <Button look="primary" type="submit" busy={busy}>
            Preview
          </Button>
        </div>
      </Form>
    )
  }
  return (
    <>
      <div className="teach-choices">
        <Button busy={busy} onClick={() => run(() => callOwner('lessons.previewSourcify', asked).then(show))}>
          Look it up on Sourcify
        </Button>
        <Button look="link" onClick={() => run(async () => setSignature(''))}>
          Paste a signature
        </Button>
        <Button look="link" onClick={() => window.open('/options.html#contracts')}>
          Import a file
        </Button>
      </div>
      <ErrorNotice error={error} />
    </>
  )
}

/** Teaching approves nothing: the refused request has ended, and the site must ask again. */
export function TeachRefused({ unread }: { unread: Unread }) {
  const [step, setStep] = useState<Preview | 'done'>()
  const status = useOwnerQuery('vault.status', {})
  function content() {
    if (status.state === 'ready' && status.data.state === 'locked') return <UnlockForm />
    if (!step) return <Choices unread={unread} show={setStep} />
    if (step !== 'done')
      return <Confirm preview={step} unread={unread} back={() => setStep(undefined)} done={() => setStep('done')} />
    return (
      <Notice tone="good" role="status">
        Countersign can read this now. Go back to the site and ask again.
      </Notice>
    )
  }
  return <div className="teach">{content()}</div>
}
