import { useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { Chain } from '../../lib/chain/rpc/chain.ts'
import { defaultChains } from '../../lib/storage/settings/default-chains.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { Field, TextArea } from '../ui/field.tsx'
import { Notice } from '../ui/notice.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { FormDialog } from './dialog.tsx'

function FailingRpcs({ chain }: { chain: Chain }) {
  const failing = useOwnerQuery('chains.failing', { id: chain.id })
  if (failing.state !== 'ready' || failing.data.length === 0) return null
  return (
    <Notice tone="caution">
      {failing.data.map(({ line, host, cause }) => (
        <p key={line}>
          <UntrustedText text={`RPC ${line} (${host}) keeps failing: ${cause}.`} />
        </p>
      ))}
      <p>Replace its line below, or delete it. Many providers give a URL with a free key.</p>
    </Notice>
  )
}

export function ChainForm({ chain }: { chain?: Chain }) {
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
  const defaults = defaultChains.find(({ id }) => id === chain?.id)?.rpcUrls.join('\n')

  async function send() {
    await (chain ? callOwner('chains.edit', { ...typed, was: chain }) : callOwner('chains.add', typed))
    return `${typed.name.trim()} was saved.`
  }

  return (
    <FormDialog title={chain ? `Edit ${chain.name}` : 'Add a chain'} submit="Check and save" onSubmit={send}>
      {chain && <FailingRpcs chain={chain} />}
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
      {defaults && defaults !== typed.rpcUrls && (
        <div>
          <Button look="link" onClick={() => setTyped({ ...typed, rpcUrls: defaults })}>
            Use the default RPCs
          </Button>
        </div>
      )}
    </FormDialog>
  )
}
