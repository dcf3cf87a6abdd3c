import { callOwner } from '../../lib/api/owner/client.ts'
import { formatAmount } from '../../lib/core/card/values.ts'
import { useAction } from '../hooks/use-action.ts'
import type { Scope } from '../hooks/use-chain-query.ts'
import { Button } from '../ui/button.tsx'
import { CopyButton } from '../ui/copy-button.tsx'
import { Icon } from '../ui/icon.tsx'
import { ErrorNotice, Notice } from '../ui/notice.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { AddressView } from '../values/value.tsx'
import { Page } from './layout.tsx'
import { type ChosenNft, CollectionName, standardName, tint } from './nft-parts.tsx'
import { type ScreenProps, sendLabel } from './selection.ts'

/** What moves the NFT on to the list, or off it. One that would be found again must be hidden to stay off. */
function listingOf({ collection: { shelf }, item: { asset, isRemovable } }: ChosenNft, scope: Scope) {
  const subject = { ...scope, asset }
  if (isRemovable) return { label: 'Remove from list', change: () => callOwner('nfts.forget', subject) }
  const [label, choice] = shelf === 'listed' ? (['Hide', 'hidden'] as const) : (['Add to list', 'added'] as const)
  return { label, change: () => callOwner('nfts.choose', { ...subject, choice }) }
}

type NftProps = ScreenProps & { nft: ChosenNft; onSend: () => void }

export function NftScreen({ selection: { account, chain, scope }, nft, onBack, onSend }: NftProps) {
  const { collection, item } = nft
  const { shelf, contract, standard, isNamed } = collection
  const { run, busy, error } = useAction()
  const { label, change } = listingOf(nft, scope)
  const holding =
    shelf === 'gone' ? 'No longer held' : standard === 'erc1155' && `${formatAmount(BigInt(item.held))} held`
  return (
    <Page name="nft" title="NFT" aside={<UntrustedText text={chain.name} />} onBack={onBack}>
      <div className="nft-summary" {...tint(collection)}>
        <span className="nft-tile">
          <Icon name="picture" />
        </span>
        <h2>
          <CollectionName {...collection} />
        </h2>
        <p className="muted">{[standardName(collection), holding].filter(Boolean).join(' · ')}</p>
      </div>
      <div className="panel party">
        <p className="party-label">
          Id
          <CopyButton text={item.id}>Copy id</CopyButton>
        </p>
        <p className="nft-id">#{item.id}</p>
        <p className="party-label">
          Contract
          <CopyButton text={contract}>Copy address</CopyButton>
        </p>
        <AddressView address={contract} />
      </div>
      {!isNamed && (
        <Notice tone={shelf === 'listed' || shelf === 'gone' ? 'plain' : 'caution'}>
          Anyone can make a collection with any name, so go by its address.
        </Notice>
      )}
      <p className="footnote">Its picture is not fetched, because that would tell a server what you hold.</p>
      <div className="popup-actions">
        <ErrorNotice error={error} />
        <div className="button-row">
          <Button busy={busy} onClick={() => run(() => change().then(onBack))}>
            {label}
          </Button>
          {shelf !== 'gone' && (
            <Button look={shelf === 'listed' ? 'primary' : 'secondary'} onClick={onSend}>
              {sendLabel(account)}
            </Button>
          )}
        </div>
      </div>
    </Page>
  )
}
