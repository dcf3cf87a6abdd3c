import { useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { Chain } from '../../lib/chain/rpc/chain.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Field, TextArea } from '../ui/field.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { CheckRpcs } from './capabilities.tsx'
import { FormDialog } from './dialog.tsx'
import { DialogButton, Group, Item, Section, Tile } from './section.tsx'

function ChainForm({ chain }: { chain?: Chain }) {
  const [typed, setTyped] = useState({
    name: chain?.name ?? '',
    id: String(chain?.id ?? ''),
    symbol: chain?.currency.symbol ?? 'ETH',
    rpcUrls: chain?.rpcUrls.join('\n') ?? '',
  })
  const bind = (key: keyof typeof typed) => ({
    value: typed[key],
    onChange: (value: string) => setTyped({ ...typed, [key]: value }),
  })

  async function send() {
    await (chain ? callOwner('chains.edit', { ...typed, was: chain }) : callOwner('chains.add', typed))
    return `${typed.name.trim()} was saved.`
  }

  return (
    <FormDialog title={chain ? `Edit ${chain.name}` : 'Add a chain'} submit="Check and save" onSubmit={send}>
      <Field label="Name" {...bind('name')} />
      <div className="field-pair">
        <Field label="Chain ID" readOnly={chain !== undefined} {...bind('id')} />
        <Field label="Currency symbol" {...bind('symbol')} />
      </div>
      <TextArea
        label="RPC URLs"
        hint="One a line, up to 8. Each new one is asked which chain it serves. An RPC sees your addresses and your IP address."
        rows={4}
        {...bind('rpcUrls')}
      />
    </FormDialog>
  )
}

function RemoveChain({ chain }: { chain: Chain }) {
  async function send() {
    await callOwner('chains.remove', { id: chain.id })
    return `${chain.name} was removed.`
  }
  return (
    <FormDialog
      title={`Remove ${chain.name}?`}
      lead="Your funds there stay where they are. Requests that wait on it are cancelled, and its sites move to the chain that is selected."
      submit="Remove chain"
      isDestructive
      onSubmit={send}
    />
  )
}

function ChainItem({ chain, isOnly }: { chain: Chain; isOnly: boolean }) {
  const actions = (
    <>
      <DialogButton of={chain.name} dialog={<CheckRpcs chain={chain} />}>
        Check
      </DialogButton>
      <DialogButton of={chain.name} dialog={<ChainForm chain={chain} />}>
        Edit
      </DialogButton>
      {!isOnly && (
        <DialogButton of={chain.name} dialog={<RemoveChain chain={chain} />}>
          Remove
        </DialogButton>
      )}
    </>
  )
  // Only the hosts are shown, because the rest of an RPC's URL may hold an API key.
  const hosts = chain.rpcUrls.map((url) => new URL(url).host).join(' · ')
  return (
    <Item picture={<Tile icon="layers" />} name={chain.name} tag={`ID ${chain.id}`} actions={actions}>
      <p>
        <UntrustedText text={hosts} />
      </p>
    </Item>
  )
}

export function Chains() {
  return (
    <Section
      title="Chains"
      lead="Countersign runs each request itself, on state that the RPCs prove, and has them simulate it too. With two from different operators, neither is believed alone."
      actions={
        <DialogButton look="primary" dialog={<ChainForm />}>
          Add a chain
        </DialogButton>
      }
    >
      <Loaded query={useOwnerQuery('chains.list', {})}>
        {({ chains }) => (
          <Group>
            {chains.map((chain) => (
              <ChainItem key={chain.id} chain={chain} isOnly={chains.length === 1} />
            ))}
          </Group>
        )}
      </Loaded>
    </Section>
  )
}
