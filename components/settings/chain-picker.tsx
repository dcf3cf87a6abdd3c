import { useEffect, useId, useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import { familyOf } from '../../lib/chain/rpc/chain.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { Field } from '../ui/field.tsx'
import { Icon } from '../ui/icon.tsx'
import { ChainLogo } from '../values/logo.tsx'
import { CheckRpcs } from './capabilities.tsx'
import { ChainForm } from './chain-form.tsx'
import { type ChainPreset, loadPresets, searchPresets } from './chain-presets.ts'
import { Dialog } from './dialog.tsx'
import { useOverlay } from './overlay.tsx'
import './chain-picker.css'

const groups = [
  { title: 'Simulated by Countersign itself', has: ({ id, isTestnet }: ChainPreset) => familyOf(id) && !isTestnet },
  { title: 'Simulated only by the RPCs', has: ({ id, isTestnet }: ChainPreset) => !familyOf(id) && !isTestnet },
  { title: 'Test networks', has: ({ isTestnet }: ChainPreset) => isTestnet },
]

type PresetGroupProps = { title: string; presets: ChainPreset[]; added: number[]; onPick(preset: ChainPreset): void }

function PresetGroup({ title, presets, added, onPick }: PresetGroupProps) {
  const titleId = useId()
  if (presets.length === 0) return null
  return (
    <div>
      <h3 id={titleId}>{title}</h3>
      <ul aria-labelledby={titleId}>
        {presets.map((preset) => {
          const { id, name, currency, rpcUrls } = preset
          const isAdded = added.includes(id)
          return (
            <li key={id}>
              <button type="button" disabled={isAdded} onClick={() => onPick(preset)}>
                <ChainLogo id={id} name={name} />
                <span>
                  <strong>{name}</strong>{' '}
                  <span className="muted">
                    ID {id} · {currency.symbol}
                    {!isAdded && ` · ${rpcUrls.length} ${rpcUrls.length === 1 ? 'RPC' : 'RPCs'}`}
                  </span>
                </span>
                {isAdded ? <span className="item-tag">Added</span> : <Icon name="right" />}
              </button>
            </li>
          )
        })}
      </ul>
    </div>
  )
}

/** Offers well-known chains. Picking one only fills in the form, and nothing is contacted until that is saved. */
export function ChainPicker({ search = '' }: { search?: string }) {
  const { open, close } = useOverlay()
  const [typed, setTyped] = useState(search)
  const [presets, setPresets] = useState<ChainPreset[]>()
  useEffect(() => {
    loadPresets().then(setPresets, () => setPresets([]))
  }, [])
  const own = useOwnerQuery('chains.list', {})
  const added = own.state === 'ready' ? own.data.chains.map(({ id }) => id) : []
  const isLoaded = presets !== undefined && own.state !== 'loading'
  // A chain that the owner has is shown only to a search, which would otherwise seem not to know it.
  const offered = typed.trim() === '' ? presets?.filter(({ id }) => !added.includes(id)) : presets
  const found = isLoaded && offered ? searchPresets(offered, typed) : []

  async function check(id: number) {
    const chain = (await callOwner('chains.list', {})).chains.find((each) => each.id === id)
    open(chain && <CheckRpcs chain={chain} />)
  }

  function openForm(preset?: ChainPreset) {
    // Where the wallet cannot simulate by itself, the owner should learn at once whether the RPC can.
    const onSaved = preset && !familyOf(preset.id) ? () => check(preset.id) : undefined
    open(<ChainForm preset={preset} onSaved={onSaved} onBack={() => open(<ChainPicker search={typed} />)} />)
  }

  return (
    <Dialog title="Add a chain">
      <Field label="Search by name, currency or ID" type="search" value={typed} onChange={setTyped} />
      <div className="chain-presets">
        {groups.map(({ title, has }) => (
          <PresetGroup key={title} title={title} presets={found.filter(has)} added={added} onPick={openForm} />
        ))}
        <p className="muted" role="status">
          {isLoaded && found.length === 0 && 'No listed chain matches. You can enter any chain by hand.'}
        </p>
      </div>
      <div className="button-row">
        <Button onClick={() => close()}>Cancel</Button>
        <Button onClick={() => openForm()}>Enter by hand</Button>
      </div>
    </Dialog>
  )
}
