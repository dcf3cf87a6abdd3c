import { useState } from 'react'
import type { Asset } from '../../lib/core/action/asset.ts'
import { byValue, type ChainWorth, isHeld, type Position } from '../../lib/portfolio/overview.ts'
import { formatDollars, formatRoughly } from '../../lib/portfolio/prices/dollars.ts'
import type { Overview } from '../hooks/use-overview.ts'
import { Button } from '../ui/button.tsx'
import { Icon } from '../ui/icon.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { ChainLogo } from '../values/logo.tsx'
import { ago } from '../values/times.ts'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { ShortAmount } from './figures.tsx'
import { Empty, LoadedList, SettingsLink } from './layout.tsx'
import { OldHeadNotice } from './rpc-notice.tsx'
import { AssetMark, AssetName } from './tokens.tsx'

const isOutdated = ({ state, snapshot }: ChainWorth) => state === 'failed' || snapshot?.hasOldHead === true

type FilterProps = { chains: ChainWorth[]; only: number | undefined; onChoose: (chainId: number | undefined) => void }

/** Each chain's subtotal. Pressing one narrows the list, and does not select the chain. */
function ChainFilter({ chains, only, onChoose }: FilterProps) {
  return (
    <fieldset className="chain-filter">
      <legend className="visually-hidden">Show the tokens of one chain</legend>
      <button type="button" aria-pressed={only === undefined} onClick={() => onChoose(undefined)}>
        All
      </button>
      {chains.map((each) => {
        const { id, name } = each.chain
        const subtotal = isOutdated(each) || !each.value ? undefined : formatRoughly(each.value)
        return (
          <button key={id} type="button" title={name} aria-pressed={id === only} onClick={() => onChoose(id)}>
            <ChainLogo id={id} name={name} />
            <span className={subtotal ? 'visually-hidden' : 'clipped'}>
              <UntrustedText text={name} />
            </span>{' '}
            {subtotal}
            {isOutdated(each) && <Icon name="alert" />}
            {isOutdated(each) && <span className="visually-hidden">is not up to date</span>}
          </button>
        )
      })}
    </fieldset>
  )
}

type RowProps = { position: Position; on: ChainWorth; namesChain: boolean; onOpen: () => void }

function TokenRow({ position, on, namesChain, onOpen }: RowProps) {
  const { holding, amount, value } = position
  const held = amount ? <ShortAmount {...amount} /> : <span className="muted">No balance given</span>
  const detail = [namesChain && on.chain.name, isOutdated(on) && on.snapshot && ago(on.snapshot.asOf)].filter(Boolean)
  return (
    <li>
      <button type="button" className="item token-row" data-outdated={isOutdated(on) || undefined} onClick={onOpen}>
        <AssetMark position={position} chain={on.chain} namesChain={namesChain} />
        <span className="item-text">
          <strong className="clipped">
            <AssetName {...position} />
          </strong>
          <span className="item-detail clipped">
            {holding && !holding.name && <span className="remark tone-caution">unlisted token</span>}{' '}
            <UntrustedText text={detail.join(' · ')} />
          </span>
        </span>
        <span className="token-worth">
          <span className="clipped figure">{value === undefined ? held : formatDollars(value)}</span>{' '}
          {value !== undefined && <span className="item-detail clipped">{held}</span>}
        </span>
      </button>
    </li>
  )
}

const firstRows = 50

type ListProps = {
  overview: Overview
  selected: ChainWorth
  /** The headline has the selected chain's native balance, so the list does not repeat it. */
  isNativeShown: boolean
  onOpen: (chainId: number, asset: Asset) => void
  onAdd: () => void
}

export function TokenList({ overview: { chains, balancesOn }, selected, isNativeShown, onOpen, onAdd }: ListProps) {
  const [chosen, setChosen] = useState<number>()
  const [isWhole, setWhole] = useState(false)
  const rowsOf = (on: ChainWorth) =>
    on.positions
      .filter((position) => position.holding || (on === selected ? !isNativeShown : isHeld(position)))
      .map((position) => ({ position, on }))
  const offered = chains
    .filter((each) => rowsOf(each).length > 0 || isOutdated(each))
    .sort((a, b) => Number((b.value ?? 0n) - (a.value ?? 0n)))
  const only = offered.length > 1 ? offered.find(({ chain }) => chain.id === chosen) : undefined
  const rows = (only ? [only] : chains).flatMap(rowsOf).sort((a, b) => byValue(a.position, b.position))
  const balances = balancesOn((only ?? selected).chain.id)
  const isWaiting = rows.length === 0 && !selected.snapshot && balances.state === 'loading'
  return (
    <>
      {offered.length > 1 && <ChainFilter chains={offered} only={only?.chain.id} onChoose={setChosen} />}
      {only && only !== selected && <OldHeadNotice {...only} />}
      {balances.state === 'failed' && (
        <div className="chain-failed">
          <ErrorNotice error={balances.error} />
          <Button look="link" onClick={balances.retry}>
            Try again
          </Button>
          <SettingsLink section="chains">Check this chain's RPCs in Settings</SettingsLink>
        </div>
      )}
      {isWaiting && <LoadedList query={balances}>{() => null}</LoadedList>}
      {rows.length === 0 && !isWaiting && balances.state !== 'failed' && (
        <Empty icon="in" title="No tokens yet">
          Well-known tokens appear here by themselves. Add any other by its address.
        </Empty>
      )}
      {rows.length > 0 && (
        <ul className="items">
          {rows.slice(0, isWhole ? undefined : firstRows).map(({ position, on }) => (
            <TokenRow
              key={`${on.chain.id} ${position.asset}`}
              {...{ position, on }}
              namesChain={chains.length > 1}
              onOpen={() => onOpen(on.chain.id, position.asset)}
            />
          ))}
        </ul>
      )}
      {rows.length > firstRows && (
        <Button look="link" onClick={() => setWhole(!isWhole)}>
          {isWhole ? 'Show fewer' : `Show ${rows.length - firstRows} more`}
        </Button>
      )}
      <Button look="link" onClick={onAdd}>
        <Icon name="plus" />
        Add a token
      </Button>
    </>
  )
}
