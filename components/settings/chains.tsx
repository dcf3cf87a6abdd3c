import { type ReactNode, useEffect } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { Chain } from '../../lib/chain/rpc/chain.ts'
import { hostWithoutKeys } from '../../lib/core/action/redact.ts'
import { useHash } from '../hooks/use-hash.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Loaded } from '../ui/loaded.tsx'
import { ChainLogo } from '../values/logo.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { CheckRpcs } from './capabilities.tsx'
import { ChainForm } from './chain-form.tsx'
import { ChainPicker } from './chain-picker.tsx'
import { FormDialog } from './dialog.tsx'
import { useOverlay } from './overlay.tsx'
import { DialogButton, Group, Item, Section } from './section.tsx'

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

/** The popup links to `#chains/ID` to have a chain's RPCs replaced, and to `#chains/add`. */
function useLinkedDialog(item: string, dialog: ReactNode) {
  const { open } = useOverlay()
  const isLinked = useHash().item === item
  useEffect(() => {
    if (!isLinked || !location.hash.includes('/')) return
    // The link is used up, or saving the chain would open the form again.
    location.replace('#chains')
    open(dialog)
  }, [isLinked, dialog, open])
}

function ChainItem({ chain, isOnly }: { chain: Chain; isOnly: boolean }) {
  useLinkedDialog(String(chain.id), <ChainForm chain={chain} />)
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
  const hosts = chain.rpcUrls.map((url) => hostWithoutKeys(url)).join(' · ')
  return (
    <Item
      picture={<ChainLogo id={chain.id} name={chain.name} />}
      name={chain.name}
      tag={`ID ${chain.id}`}
      actions={actions}
    >
      <p>
        <UntrustedText text={hosts} />
      </p>
    </Item>
  )
}

export function Chains() {
  useLinkedDialog('add', <ChainPicker />)
  return (
    <Section
      title="Chains"
      lead="Where it knows a chain’s rules, Countersign runs each request itself, on state that the RPCs prove, and has them simulate it too. With two from different operators, neither is believed alone."
      actions={
        <DialogButton look="primary" dialog={<ChainPicker />}>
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
