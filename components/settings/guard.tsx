import { useLayoutEffect, useRef, useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { Account } from '../../lib/storage/vault.ts'
import { type Standing, standingOf } from '../guard/standing.ts'
import { useSteps } from '../guard/steps.tsx'
import { type Scope, useChainQuery } from '../hooks/use-chain-query.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { Identicon } from '../values/identicon.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { HexView } from '../values/value.tsx'
import { ChainSelect } from './chain-select.tsx'
import { PasswordDialog } from './dialog.tsx'
import { useOverlay } from './overlay.tsx'
import { Group, Item, Section } from './section.tsx'
import './guard.css'

function TurnOff({ scope, name }: { scope: Scope; name: string }) {
  async function send(password: string) {
    await callOwner('guard.turnOff', scope, password)
    return 'The guard was turned off.'
  }
  return (
    <PasswordDialog
      title={`Turn off the guard of ${name}?`}
      lead="Its transactions on this chain will be sent without the guard's checks. This sends nothing and costs nothing, so it removes no delegation."
      submit="Turn off"
      isDestructive
      onSubmit={send}
    />
  )
}

const unread = (label: string, tone: Standing['tone'], text: string): Standing => ({ label, tone, text, steps: [] })

function GuardItem({ account: { address, name, signer }, chainId }: { account: Account; chainId: number }) {
  const scope = { chainId, account: address }
  const { open } = useOverlay()
  const row = useRef<HTMLParagraphElement>(null)
  const [isOnScreen, setOnScreen] = useState(false)
  useLayoutEffect(() => {
    const observer = new IntersectionObserver((entries) => setOnScreen(entries.at(-1)?.isIntersecting === true))
    if (row.current) observer.observe(row.current)
    return () => observer.disconnect()
  }, [])
  const setting = useOwnerQuery('guard.setting', scope)
  const status = useChainQuery('guard.status', scope, isOnScreen)
  const live = setting.state === 'ready' ? setting.data : undefined

  function describe(): Standing {
    if (setting.state === 'failed') return unread('Unknown', 'danger', setting.error)
    if (status.state === 'ready') return standingOf(status.data, live?.pending, signer.kind)
    if (status.state === 'loading') return unread('Checking', 'plain', 'Asking the chain…')
    return unread(`${live?.isOn ? 'On' : 'Off'}, but not checked`, 'caution', status.error)
  }
  const { label, tone, text, unknown, steps } = describe()
  const onTurnOff = () => open(<TurnOff scope={scope} name={name} />)
  const { buttons, error } = useSteps({ scope, steps, pendingId: live?.pending?.id, of: name, onTurnOff })
  const retry = status.state === 'failed' && live && (
    <Button aria-label={`Try again: ${name}`} onClick={status.retry}>
      Try again
    </Button>
  )
  return (
    <Item picture={<Identicon address={address} />} name={name} tag={label} tone={tone} actions={retry || buttons}>
      <HexView hex={address} />
      <p ref={row} className="guard-text">
        <UntrustedText text={text} />
      </p>
      {unknown && (
        <p className="guard-text">
          Delegate: <HexView hex={unknown} />
        </p>
      )}
      {error}
    </Item>
  )
}

export function Guard() {
  const [accountList, chainList] = [useOwnerQuery('accounts.list', {}), useOwnerQuery('chains.list', {})]
  const [chosen, setChosen] = useState<number>()
  return (
    <Section
      title="Guard"
      lead="A simulation only predicts. With the guard on, a transaction checks the bounds on its card as it runs, and reverts if one breaks."
    >
      <Loaded query={chainList}>
        {({ chains, selected }) => {
          const chainId = chains.find(({ id }) => id === chosen)?.id ?? selected
          return (
            <>
              <div className="guard-chain">
                <ChainSelect chains={chains} value={chainId} onChange={setChosen} />
              </div>
              <Loaded query={accountList}>
                {({ accounts }) => (
                  <Group>
                    {accounts.map((account) => (
                      <GuardItem key={`${chainId} ${account.address}`} account={account} chainId={chainId} />
                    ))}
                  </Group>
                )}
              </Loaded>
            </>
          )
        }}
      </Loaded>
      <p className="muted">
        Turning it on delegates the account to one fixed contract (EIP-7702), and Remove takes any delegation away. Each
        is a transaction, whose card gives the cost first. Guarded transactions use more gas, and this use of the
        contracts has not been audited.
      </p>
    </Section>
  )
}
