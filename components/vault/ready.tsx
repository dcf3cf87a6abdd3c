import { useId, useRef, useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { OwnerResult } from '../../lib/api/owner/dispatch.ts'
import { KindTag } from '../devices/kind-tag.tsx'
import { useAction } from '../hooks/use-action.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { hostOf, whatServerLearns } from '../teaching/look-up-words.ts'
import { Button } from '../ui/button.tsx'
import { CopyButton } from '../ui/copy-button.tsx'
import { Form } from '../ui/field.tsx'
import { Hero } from '../ui/heading.tsx'
import { Icon } from '../ui/icon.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { Identicon } from '../values/identicon.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { HexView } from '../values/value.tsx'
import './ready.css'

type Account = OwnerResult<'accounts.list'>['accounts'][number]

const refusals = [
  ['It refuses what it cannot read', 'because you could not know what you were signing.'],
  ['It refuses what fails in simulation', 'because you would pay a fee for nothing.'],
  [
    'It refuses anything but what you approved',
    'because a site can change its request, and a price can move while you read.',
  ],
]

function nextSteps({ signer: { kind } }: Account) {
  const pin = ['Pin Countersign', 'under the puzzle piece in the toolbar. Its icon opens your balances.']
  if (kind === 'watch') {
    return [
      pin,
      ['Connect to a site', 'to see what its requests would do. Nothing can be signed for this address.'],
      ['Add a key or a device', 'in Settings when you want to sign.'],
    ]
  }
  return [
    pin,
    ['Receive funds', 'at the address above, which is the same on every chain.'],
    ['Connect to a site', 'by choosing Countersign in its list of wallets.'],
  ]
}

function AccountStrip({ account: { address, name, signer }, others }: { account: Account; others: number }) {
  return (
    <div className="ready-account">
      <Identicon address={address} />
      <div>
        <p>
          <strong>
            <UntrustedText text={name} />
          </strong>{' '}
          <KindTag kind={signer.kind} />
          {others > 0 && (
            <span className="muted"> and {others === 1 ? '1 more account' : `${others} more accounts`}</span>
          )}
        </p>
        <HexView hex={address} />
      </div>
      <CopyButton text={address}>Copy address</CopyButton>
    </div>
  )
}

/** Asks about look-ups unless a restored backup has answered. Neither answer is preselected. */
function Finish({ lookUps, onDone }: { lookUps: OwnerResult<'lookUps.get'>; onDone(): void }) {
  const [isAsked] = useState(lookUps.isAllowed === undefined)
  const [answer, setAnswer] = useState<boolean>()
  const { run, busy, error } = useAction()
  const [isMissing, setIsMissing] = useState(false)
  const choices = useRef<HTMLFieldSetElement>(null)
  const id = useId()
  const host = hostOf(lookUps.server)

  async function finish() {
    if (isAsked && answer === undefined) {
      setIsMissing(true)
      return choices.current?.querySelector('input')?.focus()
    }
    if (answer !== undefined) await callOwner('lookUps.set', { isAllowed: answer })
    onDone()
  }

  const choice = (isAllowed: boolean, label: string, effect: string) => (
    <label>
      <input type="radio" name={id} checked={answer === isAllowed} onChange={() => setAnswer(isAllowed)} />
      <strong>{label}</strong>{' '}
      <span className="muted">
        <UntrustedText text={effect} />
      </span>
    </label>
  )

  return (
    <Form onSubmit={() => run(finish)}>
      {isAsked ? (
        <fieldset className="look-up-choice" ref={choices} aria-describedby={id}>
          <legend>May it look up contracts that it cannot read?</legend>
          {choice(true, 'Allow look-ups', `It asks ${host} what the call means, and so refuses fewer requests.`)}
          {choice(false, 'Keep them off', 'It asks nobody. You can still look one up from its refusal.')}
          <p id={id} className="muted">
            {whatServerLearns} You can change this in Settings, under Contracts.
          </p>
        </fieldset>
      ) : (
        <p className="muted">
          Look-ups of unknown contracts are {lookUps.isAllowed ? 'on' : 'off'}, as you chose before. You can change this
          in Settings, under Contracts.
        </p>
      )}
      <ErrorNotice error={isMissing && answer === undefined ? 'Choose whether to allow look-ups.' : error} />
      <Button look="primary" type="submit" busy={busy}>
        Finish
      </Button>
    </Form>
  )
}

function Points({ points, isRefused = false }: { points: string[][]; isRefused?: boolean }) {
  return points.map(([start, rest], index) => (
    <li key={start}>
      <span className="ready-mark" aria-hidden="true">
        {isRefused ? <Icon name="block" /> : index + 1}
      </span>
      <p>
        <strong>{start}</strong>
        {isRefused && ','} {rest}
      </p>
    </li>
  ))
}

/** The last screen of the first run. */
export function Ready({ onDone }: { onDone(): void }) {
  const lookUps = useOwnerQuery('lookUps.get', {})
  return (
    <Loaded query={useOwnerQuery('accounts.list', {})}>
      {({ accounts, selected }) => {
        const account = accounts.find(({ address }) => address === selected) ?? accounts[0]
        return (
          <div className="stack ready" data-screen="ready">
            <div className="tone-good">
              <Hero symbol="check" title="Your wallet is ready" />
            </div>
            {account && <AccountStrip account={account} others={accounts.length - 1} />}
            <div className="ready-columns">
              <section>
                <h2>How Countersign protects you</h2>
                <ul className="tone-danger">
                  <Points points={refusals} isRefused />
                </ul>
              </section>
              <section>
                <h2>What to do next</h2>
                <ol>{account && <Points points={nextSteps(account)} />}</ol>
              </section>
            </div>
            <Loaded query={lookUps}>{(settings) => <Finish lookUps={settings} onDone={onDone} />}</Loaded>
          </div>
        )
      }}
    </Loaded>
  )
}
