import { useState } from 'react'
import type { Balances } from '../../lib/portfolio/balances.ts'
import { useChainQuery } from '../hooks/use-chain-query.ts'
import { useHistory } from '../hooks/use-history.ts'
import type { Query } from '../hooks/use-owner-query.ts'
import { AddNft } from './nft-add.tsx'
import { NftShelves } from './nft-list.tsx'
import type { ChosenNft } from './nft-parts.tsx'
import { NftScreen } from './nft-screen.tsx'
import { SendNft } from './nft-send.tsx'
import { ReachNote } from './reach-note.tsx'
import type { Selection } from './selection.ts'

/** `of` names the chain and the account that the screen was opened for. */
type Place = { of: string } & ({ name: 'add' } | { name: 'item' | 'send'; nft: ChosenNft })

/** The logs are read for as long as this is on the screen. */
function Reach({ scope, chain }: Selection) {
  const history = useHistory(scope)
  return (
    <ReachNote history={history} chain={chain.name}>
      {history.reach?.cut.some((list) => list === 'nfts' || list === 'logs') && (
        <p>They showed more than the wallet keeps. Add any NFT that you miss.</p>
      )}
    </ReachNote>
  )
}

/** The NFTs tab, and the screen that was opened from it, if any. The list is kept here, so that going back draws it at once. */
export function useNfts(selection: Selection, balances: Query<Balances>, isShown: boolean, onQueued: () => void) {
  const { scope } = selection
  const of = `${scope.chainId} ${scope.account}`
  const [place, setPlace] = useState<Place>()
  const nfts = useChainQuery('nfts.list', scope, isShown)
  const props = { selection, onBack: () => setPlace(undefined) }

  function screenAt(at: Place) {
    if (at.name === 'add') return <AddNft {...props} />
    const { nft } = at
    if (at.name === 'item') return <NftScreen {...props} nft={nft} onSend={() => setPlace({ ...at, name: 'send' })} />
    const tokens = balances.state === 'ready' ? balances.data.tokens.map((held) => held.token) : []
    const collections = nfts.state === 'ready' ? nfts.data.collections : [nft.collection]
    return (
      <SendNft
        selection={selection}
        nft={nft}
        contracts={[...tokens, ...collections.map(({ contract }) => contract)]}
        onBack={() => setPlace({ ...at, name: 'item' })}
        onQueued={() => {
          setPlace(undefined)
          onQueued()
        }}
      />
    )
  }

  return {
    screen: place?.of === of ? screenAt(place) : undefined,
    tab: (
      <NftShelves
        scope={scope}
        nfts={nfts}
        reach={<Reach key={of} {...selection} />}
        onAdd={() => setPlace({ of, name: 'add' })}
        onOpen={(nft) => setPlace({ of, name: 'item', nft })}
      />
    ),
  }
}
