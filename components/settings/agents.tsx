import { useState } from 'react'
import type { Choice, Offer } from '../../lib/api/owner/agent-offer.ts'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { OwnerResult } from '../../lib/api/owner/dispatch.ts'
import { changedElsewhere } from '../../lib/core/action/stale-edit.ts'
import { AccessChooser } from '../agents/access-chooser.tsx'
import { useAction } from '../hooks/use-action.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Loaded } from '../ui/loaded.tsx'
import { ErrorNotice, Notice } from '../ui/notice.tsx'
import { ago, times } from '../values/times.ts'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { AgentSpending } from './agent-spending.tsx'
import { FormDialog } from './dialog.tsx'
import { useOverlay } from './overlay.tsx'
import { DialogButton, Empty, Group, Item, RowButton, Section, Tile } from './section.tsx'

type Listing = OwnerResult<'agents.list'>
type AgentProps = { agent: Listing['agents'][number]; offer: Offer }

function EditAgent({ agent: { name, accounts, chainIds }, offer }: AgentProps) {
  const [choice, setChoice] = useState<Choice>({ accounts, chainIds, protocols: [] })
  async function send() {
    const now = (await callOwner('agents.list', {})).agents.find((each) => each.name === name)
    if (now && String([now.accounts, now.chainIds]) !== String([accounts, chainIds]))
      throw changedElsewhere(`What ${name} may use was changed`)
    await callOwner('agents.change', { name, ...choice })
    return `What ${name} may use was saved.`
  }
  return (
    <FormDialog title={`What ${name} may use`} submit="Save" onSubmit={send}>
      <AccessChooser offer={offer} choice={choice} onChange={setChoice} />
    </FormDialog>
  )
}

function RevokeAgent({ name }: { name: string }) {
  async function send() {
    await callOwner('agents.revoke', { name })
    return `${name} was revoked.`
  }
  return (
    <FormDialog
      title={`Revoke ${name}`}
      lead="Its credential stops working at once, and what it left waiting is cancelled. What you already signed, allowances included, stays as it is."
      submit="Revoke"
      isDestructive
      onSubmit={send}
    />
  )
}

function AgentItem({ agent, offer }: AgentProps) {
  const { name, pairedAt, lastUsedAt, pausedAt } = agent
  const { close } = useOverlay()
  const { run, error } = useAction()
  async function pauseOrResume() {
    await callOwner(pausedAt ? 'agents.resume' : 'agents.pause', { name })
    close(`${name} was ${pausedAt ? 'resumed' : 'paused'}.`)
  }
  const chains = agent.chainIds.map((id) => offer.chains.find((chain) => chain.id === id)?.name)
  const accounts = agent.accounts.map((held) => offer.accounts.find(({ address }) => address === held)?.name)
  const actions = (
    <>
      <RowButton of={name} onClick={() => run(pauseOrResume)}>
        {pausedAt ? 'Resume' : 'Pause'}
      </RowButton>
      <DialogButton of={name} dialog={<EditAgent agent={agent} offer={offer} />}>
        Edit
      </DialogButton>
      <DialogButton of={name} dialog={<RevokeAgent name={name} />}>
        Revoke
      </DialogButton>
    </>
  )
  return (
    <Item
      picture={<Tile icon="terminal" />}
      name={name}
      tag={pausedAt ? 'Paused' : undefined}
      tone="caution"
      actions={actions}
    >
      <p>
        <UntrustedText text={`${chains.join(', ') || 'No chain'} · ${accounts.join(', ') || 'No account'}`} />
      </p>
      <p>
        Paired on {times.date.format(pairedAt)} ·{' '}
        {lastUsedAt ? `last used ${ago(lastUsedAt / 1000)}` : 'no use recorded'}
      </p>
      {pausedAt && <p>Its requests are refused. Its proposals wait, and cannot be signed until you resume it.</p>}
      <AgentSpending name={name} />
      <ErrorNotice error={error} />
    </Item>
  )
}

function BridgeNotice({ bridge: { isUp, cause } }: Pick<Listing, 'bridge'>) {
  if (isUp) return <Notice tone="good">The bridge is running: paired agents can reach this wallet.</Notice>
  if (!cause) {
    return (
      <Notice>
        Agents need the bridge, which is not installed for this browser. In a terminal, run{' '}
        <code>countersign bridge install</code>.
      </Notice>
    )
  }
  return (
    <Notice tone="caution">
      The bridge is not running. <UntrustedText text={cause} /> In a terminal, run <code>countersign doctor</code>.
    </Notice>
  )
}

export function Agents() {
  return (
    <Section
      title="Agents"
      lead="A paired agent is a program on this computer that can propose actions. It sees the accounts that you chose and your address book, and can never sign."
    >
      <Loaded query={useOwnerQuery('agents.list', {})}>
        {({ agents, offer, bridge }) => (
          <>
            <BridgeNotice bridge={bridge} />
            {agents.length === 0 ? (
              <Empty icon="terminal" title="No agent is paired">
                Run “countersign pair NAME” in a terminal. The agent is listed here once you approve it.
              </Empty>
            ) : (
              <Group>
                {agents.map((agent) => (
                  <AgentItem key={agent.name} agent={agent} offer={offer} />
                ))}
              </Group>
            )}
          </>
        )}
      </Loaded>
    </Section>
  )
}
