import { type ReactNode, useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import { contractOf } from '../../lib/core/action/asset.ts'
import { invalidParams } from '../../lib/core/action/rpc-error.ts'
import type { ChainAsset } from '../../lib/core/policy/comparison.ts'
import type { Unit } from '../../lib/core/policy/wording.ts'
import type { Suggestion } from '../../lib/storage/settings/policy-assets.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { ChainSelect } from '../settings/chain-select.tsx'
import { FormDialog } from '../settings/dialog.tsx'
import { Field } from '../ui/field.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { HexView } from '../values/value.tsx'
import type { Editing } from './draft.tsx'
import { RadioOption, Warning } from './rule-controls.tsx'

const cautions: Partial<Record<Unit['source'], string>> = {
  chain: 'This token is not on the token list, and any contract can claim a symbol. Check its address.',
  unread: 'The decimals of this asset could not be read, so these amounts are in its smallest unit.',
}

export type ChosenAsset = { place: ChainAsset; unit: Unit; onBack?: () => void }

export function AssetNotes({ place, unit }: ChosenAsset) {
  const contract = contractOf(place.asset)
  return (
    <>
      {contract && <HexView hex={contract} />}
      <Warning text={cautions[unit.source]} />
    </>
  )
}

type SuggestionsProps = { chainId: number; text: string; chosen?: Suggestion; onChoose: (asset: Suggestion) => void }

const isAddressLike = (text: string) => /0x|[\da-f]{20}/i.test(text)

function Suggestions({ chainId, text, chosen, onChoose }: SuggestionsProps) {
  return (
    <div className="suggested-assets">
      <Loaded query={useOwnerQuery('policy.suggestAssets', { chainId, text })}>
        {(assets) =>
          assets.length === 0 ? (
            <p className="muted">
              {isAddressLike(text)
                ? 'Next reads this address on the chain.'
                : "Nothing has that name here. Paste the token's address."}
            </p>
          ) : (
            <fieldset className="checklist">
              <legend className="visually-hidden">Matching assets</legend>
              {assets.map((asset) => (
                <RadioOption
                  key={asset.address ?? 'native'}
                  group="asset"
                  name={asset.name}
                  checked={chosen !== undefined && chosen.address === asset.address}
                  onChoose={() => onChoose(asset)}
                >
                  <UntrustedText text={[asset.fullName, asset.origin].filter(Boolean).join(' · ')} />
                  {asset.address && (
                    <span className="choice-line">
                      <HexView hex={asset.address} />
                    </span>
                  )}
                </RadioOption>
              ))}
            </fieldset>
          )
        }
      </Loaded>
    </div>
  )
}

type ChooseAssetProps = Pick<Editing, 'chains'> & {
  title: string
  selected: number
  children: (found: ChosenAsset) => ReactNode
}

/** The first step of a dialog, in which the owner picks an asset. `children` renders the second step. */
export function ChooseAsset({ title, chains, selected, children }: ChooseAssetProps) {
  const [search, setSearch] = useState<{ chainId: number; text: string; chosen?: Suggestion }>({
    chainId: selected,
    text: '',
  })
  const [found, setFound] = useState<ChosenAsset>()
  const { chainId, text, chosen } = search

  async function find() {
    if (!chosen && !isAddressLike(text)) throw invalidParams("Choose an asset, or paste a token's address.")
    const { asset, unit } = await callOwner('policy.findAsset', { chainId, address: chosen ? chosen.address : text })
    setFound({ place: { chain_id: chainId, asset }, unit })
    return undefined
  }

  if (found) return children({ ...found, onBack: () => setFound(undefined) })
  return (
    <FormDialog title={title} submit="Next" onSubmit={find}>
      <ChainSelect chains={chains} value={chainId} onChange={(id) => setSearch({ chainId: id, text })} />
      <Field
        label="Asset"
        hint="Search by name, or paste the address of a token or an NFT collection."
        type="search"
        value={text}
        onChange={(typed) => setSearch({ chainId, text: typed })}
      />
      <Suggestions {...search} onChoose={(asset) => setSearch({ chainId, text, chosen: asset })} />
    </FormDialog>
  )
}
