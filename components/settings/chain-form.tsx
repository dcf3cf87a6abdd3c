import { useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import { type Chain, familyOf } from '../../lib/chain/rpc/chain.ts'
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

/** What is weaker on a preset than on a default chain. It follows the form, so that adding an RPC clears its part. */
function Weaknesses({ preset, rpcUrls }: { preset: Chain; rpcUrls: string }) {
  const hasOneRpc = rpcUrls.match(/https?:\/\//gi)?.length === 1
  return (
    <>
      {!familyOf(preset.id) && (
        <Notice tone="caution">
          Countersign does not know this chain’s rules, so only the RPCs can simulate a transaction. If none can, it is
          refused. After saving, you are shown whether they can.
        </Notice>
      )}
      {hasOneRpc && (
        <Notice tone="caution">
          With one RPC, you take its word for what is on the chain. Add a second, from another operator.
        </Notice>
      )}
    </>
  )
}

type ChainFormProps = {
  /** The chain to edit. Without one, the form adds a chain, and starts from `preset` if there is one. */
  chain?: Chain
  preset?: Chain
  onBack?: () => void
  /** If given, it takes the place of closing the dialog. */
  onSaved?: () => Promise<void>
}

export function ChainForm({ chain, preset, onBack, onSaved }: ChainFormProps) {
  const start = chain ?? preset
  const [typed, setTyped] = useState({
    name: start?.name ?? '',
    id: String(start?.id ?? ''),
    symbol: start?.currency.symbol ?? 'ETH',
    rpcUrls: start?.rpcUrls.join('\n') ?? '',
  })
  const bind = (key: keyof typeof typed) => ({
    value: typed[key],
    onChange: (value: string) => setTyped({ ...typed, [key]: value }),
  })
  const defaults = defaultChains.find(({ id }) => id === start?.id)?.rpcUrls.join('\n')

  async function send() {
    await (chain ? callOwner('chains.edit', { ...typed, was: chain }) : callOwner('chains.add', typed))
    await onSaved?.()
    return onSaved ? undefined : `${typed.name.trim()} was saved.`
  }

  return (
    <FormDialog
      title={chain ? `Edit ${chain.name}` : `Add ${preset?.name ?? 'a chain'}`}
      submit="Check and save"
      onSubmit={send}
      onBack={onBack}
    >
      {chain && <FailingRpcs chain={chain} />}
      <Field label="Name" {...bind('name')} />
      <div className="field-pair">
        <Field label="Chain ID" readOnly={start !== undefined} {...bind('id')} />
        <Field label="Currency symbol" {...bind('symbol')} />
      </div>
      <TextArea
        label="RPC URLs"
        hint="One a line, up to 8. Each new one is asked which chain it serves. An RPC sees your addresses and your IP address."
        rows={4}
        {...bind('rpcUrls')}
      />
      {preset && <Weaknesses preset={preset} rpcUrls={typed.rpcUrls} />}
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
