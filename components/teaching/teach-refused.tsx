import { useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { Breakdown } from '../../lib/core/card/model.ts'
import type { ImportedDecoder } from '../../lib/core/decode/imported/decoder.ts'
import type { RefusalNotice } from '../../lib/signing/queue/notices.ts'
import { useAction } from '../hooks/use-action.ts'
import { useArmed } from '../hooks/use-armed.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { DecisionButton } from '../review/decision.tsx'
import { Button } from '../ui/button.tsx'
import { Field, Form, PasswordField } from '../ui/field.tsx'
import { ErrorNotice, Notice } from '../ui/notice.tsx'
import { Rows } from '../values/rows.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { UnlockForm } from '../vault/unlock-form.tsx'
import { TrustTerms, trustedType } from './trust-terms.tsx'
import './teaching.css'

type Unread = NonNullable<RefusalNotice['unread']>
type Preview = { decoder: ImportedDecoder; call?: Breakdown | undefined }

const risks: Partial<Record<ImportedDecoder['kind'], string>> = {
  sourcify: 'Verified means that the source is public, not that it is safe. Its author chose these names.',
  signature: 'Anyone can make a harmless name fit a selector. Never use a signature that the site gave you.',
}

function Confirm({
  preview: { decoder, call },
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
  const armed = useArmed(decoder.name)
  const [password, setPassword] = useState('')
  const store = () =>
    call
      ? callOwner('decoders.add', { decoders: [decoder], group: '' })
      : callOwner('decoders.trust', { decoder }, password)
  const add = () => run(() => store().then(done))
  return (
    <>
      {'calldata' in unread ? (
        <>
          <h2>
            <UntrustedText text={`${decoder.name} reads this as`} />
          </h2>
          <Rows rows={call?.rows ?? []} />
          <Notice tone="caution">{risks[decoder.kind]}</Notice>
        </>
      ) : (
        <TrustTerms type={unread} />
      )}
      {!call && <PasswordField label="Your password" value={password} onChange={setPassword} />}
      <ErrorNotice error={error} />
      <div className="button-row" ref={(row) => void row?.scrollIntoView({ block: 'nearest' })}>
        <Button onClick={back}>Back</Button>
        <DecisionButton look="primary" disabled={!armed} busy={busy} onPress={add}>
          {call ? 'Teach it' : 'Trust it'}
        </DecisionButton>
      </div>
    </>
  )
}

/** Under Playwright, a page that keeps its opener cannot use the extension's APIs. */
const openImport = () => window.open('/options.html#contracts', '_blank', 'noopener')

function Choices({ unread, show }: { unread: Unread; show(preview: Preview): void }) {
  const [signature, setSignature] = useState<string>()
  const { run, busy, error } = useAction(signature)
  if (!('calldata' in unread)) {
    return <Button onClick={() => show({ decoder: trustedType(unread) })}>Trust this type…</Button>
  }
  const asked = { contract: { chainId: unread.chainId, address: unread.contract }, calldata: unread.calldata }
  if (signature !== undefined) {
    return (
      <Form onSubmit={() => run(() => callOwner('decoders.previewSignature', { ...asked, signature }).then(show))}>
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
        <Button busy={busy} onClick={() => run(() => callOwner('decoders.previewSourcify', asked).then(show))}>
          Look it up on Sourcify
        </Button>
        <Button look="link" onClick={() => run(async () => setSignature(''))}>
          Paste a signature
        </Button>
        <Button look="link" onClick={openImport}>
          Import a file
        </Button>
      </div>
      <ErrorNotice error={error} />
    </>
  )
}

/** Offers to import a decoder for a request that could not be decoded. The site must then ask again. */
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
        {'calldata' in unread ? 'Countersign can read this now.' : 'This type is trusted.'} Go back to the site and ask
        again.
      </Notice>
    )
  }
  return <div className="teach">{content()}</div>
}
