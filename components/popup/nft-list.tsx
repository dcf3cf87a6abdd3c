import { type ReactNode, useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import { toAsset } from '../../lib/core/action/asset.ts'
import { formatAmount } from '../../lib/core/card/values.ts'
import { useAction } from '../hooks/use-action.ts'
import type { Scope } from '../hooks/use-chain-query.ts'
import type { Query } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { Disclosure } from '../ui/disclosure.tsx'
import { Icon } from '../ui/icon.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { HexView } from '../values/value.tsx'
import { Empty, LoadedList } from './layout.tsx'
import { type ChosenNft, type Collection, CollectionName, type NftList, shortId, tint } from './nft-parts.tsx'

/** Two rows of tiles. */
const firstShown = 8

type ShelfProps = { scope: Scope; onOpen: (nft: ChosenNft) => void }

function HideCollection({ scope, collection }: { scope: Scope; collection: Collection }) {
  const { standard, contract, shelf, isHidden } = collection
  const { run, busy, error } = useAction()
  if (shelf !== 'unknown' && !(shelf === 'hidden' && isHidden)) return null
  const subject = { ...scope, asset: toAsset(standard, contract) }
  const toggle = () =>
    isHidden ? callOwner('nfts.forget', subject) : callOwner('nfts.choose', { ...subject, choice: 'hidden' })
  return (
    <>
      <Button look="link" busy={busy} aria-describedby={`nfts-${shelf}-${subject.asset}`} onClick={() => run(toggle)}>
        {isHidden ? 'Unhide' : 'Hide'}
      </Button>
      <ErrorNotice error={error} />
    </>
  )
}

function CollectionView({ scope, onOpen, collection }: ShelfProps & { collection: Collection }) {
  const { standard, contract, shelf, items } = collection
  const [isWhole, setWhole] = useState(false)
  const titleId = `nfts-${shelf}-${toAsset(standard, contract)}`
  return (
    <li className="nft-collection" data-collection={contract} {...tint(collection)}>
      <div className="nft-heading">
        <h2 id={titleId}>
          <CollectionName {...collection} />
        </h2>
        <span className="nft-count">{formatAmount(items.length)}</span>
        <HideCollection scope={scope} collection={collection} />
      </div>
      <HexView hex={contract} />
      <div className="nft-tiles">
        {(isWhole ? items : items.slice(0, firstShown)).map((item) => (
          <button
            key={item.id}
            type="button"
            className="nft-tile"
            aria-describedby={titleId}
            onClick={() => onOpen({ collection, item })}
          >
            <strong>{shortId(item.id)}</strong>{' '}
            {standard === 'erc1155' && shelf !== 'gone' && <small>× {formatAmount(BigInt(item.held))}</small>}
          </button>
        ))}
      </div>
      {items.length > firstShown && (
        <Button look="link" aria-describedby={titleId} onClick={() => setWhole(!isWhole)}>
          {isWhole ? 'Show fewer' : `Show all ${formatAmount(items.length)}`}
        </Button>
      )}
    </li>
  )
}

function Collections({ collections, ...props }: ShelfProps & { collections: Collection[] }) {
  return (
    <ul className="nft-collections">
      {collections.map((collection) => (
        <CollectionView key={collection.standard + collection.contract} collection={collection} {...props} />
      ))}
    </ul>
  )
}

const folds = [
  {
    shelf: 'unknown',
    title: 'From unknown collections',
    note: 'Anyone can send you an NFT, under any name. A name that offers a prize or gives a web address is bait.',
  },
  { shelf: 'gone', title: 'No longer held' },
  { shelf: 'hidden', title: 'Hidden' },
] as const

type ListProps = ShelfProps & { nfts: Query<NftList>; onAdd: () => void; reach: ReactNode }

/** `reach` says how far back the logs were read. */
export function NftShelves({ nfts, onAdd, reach, ...props }: ListProps) {
  return (
    <LoadedList query={nfts}>
      {({ collections, unchecked }) => {
        const shelves = Map.groupBy(collections, ({ shelf }) => shelf)
        const listed = shelves.get('listed')
        return (
          <>
            {listed ? (
              <Collections collections={listed} {...props} />
            ) : (
              <Empty icon="picture" title="No NFTs listed">
                Those that you mint or buy appear here by themselves. Add any other by its link, or its address and id.
              </Empty>
            )}
            {folds.map((fold) => {
              const folded = shelves.get(fold.shelf)
              if (!folded) return null
              const count = folded.reduce((total, { items }) => total + items.length, 0)
              return (
                <Disclosure key={fold.shelf} summary={`${fold.title} (${formatAmount(count)})`}>
                  {'note' in fold && <p className="nft-note">{fold.note}</p>}
                  <Collections collections={folded} {...props} />
                </Disclosure>
              )
            })}
            <Button look="link" onClick={onAdd}>
              <Icon name="plus" />
              Add an NFT
            </Button>
            {unchecked > 0 && (
              <p className="footnote">
                Too many arrived to check them all: {formatAmount(unchecked)} left out. Add any that you miss.
              </p>
            )}
            {reach}
          </>
        )
      }}
    </LoadedList>
  )
}
