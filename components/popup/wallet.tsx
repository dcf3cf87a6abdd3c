import { useState } from 'react'
import { type Asset, contractOf } from '../../lib/core/action/asset.ts'
import { useOverview } from '../hooks/use-overview.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Loaded } from '../ui/loaded.tsx'
import { GuardScreen } from './guard.tsx'
import { Home, type Tab } from './home.tsx'
import { Inbox } from './inbox.tsx'
import { useNfts } from './nfts.tsx'
import { Receive } from './receive.tsx'
import type { ScreenName, Selection } from './selection.ts'
import { Send } from './send.tsx'
import { SiteScreen, useActiveOrigin } from './site.tsx'
import { AccountSwitcher, ChainSwitcher } from './switchers.tsx'
import { AddToken, TokenScreen } from './tokens.tsx'

/** A notification opens the popup at its inbox. */
const firstScreen = location.hash === '#inbox' ? 'inbox' : 'home'
/** `wallet_showCallsStatus` opens the popup at the Activity tab. */
const firstTab = location.hash === '#activity' ? 'activity' : 'tokens'

/** `about` is the asset that a screen is about, which may be on another chain than the selected one. */
type Place = { screen: ScreenName; about?: { chainId: number; asset: Asset } }

function Screens({ selection }: { selection: Selection }) {
  const [{ screen, about }, setPlace] = useState<Place>({ screen: firstScreen })
  const [tab, setTab] = useState<Tab>(firstTab)
  // The balances are loaded here, so that moving between screens makes no RPC calls.
  const overview = useOverview(selection.chains, selection.scope)
  const origin = useActiveOrigin()
  const open = (name: ScreenName) => setPlace({ screen: name })
  const props = { selection, onBack: () => open('home') }
  const on = overview.chains.find(({ chain }) => chain.id === about?.chainId)
  const position = on?.positions.find(({ asset }) => asset === about?.asset)
  const there = on ? { ...selection, chain: on.chain, scope: { ...selection.scope, chainId: on.chain.id } } : selection
  const nfts = useNfts(selection, overview.balancesOn(selection.chain.id), tab === 'nfts', showActivity)

  function showActivity() {
    setTab('activity')
    open('home')
  }

  if (nfts.screen) return nfts.screen
  if (screen === 'accounts') return <AccountSwitcher {...props} />
  if (screen === 'chains') return <ChainSwitcher {...props} worths={overview.chains} />
  if (screen === 'inbox') return <Inbox {...props} />
  if (screen === 'guard') return <GuardScreen {...props} />
  if (screen === 'receive') return <Receive {...props} />
  if (screen === 'add-token') return <AddToken {...props} />
  if (screen === 'site' && origin) return <SiteScreen {...props} origin={origin} />
  if (screen === 'token' && on && position) {
    const onSend = () => setPlace({ screen: 'send', about })
    return <TokenScreen {...props} {...{ position, on, onSend }} selection={there} arePricesOn={overview.arePricesOn} />
  }
  // If the asset's chain has been removed, its address must not be taken for a token of the selected one.
  if (screen === 'send' && (on || !about)) {
    // The key clears the form when the account or chain changes, because what was typed was meant for the old ones.
    const key = `${there.chain.id} ${there.account.address}`
    const [balances, token] = [overview.balancesOn(there.chain.id), about && contractOf(about.asset)]
    return <Send key={key} {...props} selection={there} balances={balances} token={token} onQueued={showActivity} />
  }
  const onOpenAsset = (chainId: number, asset: Asset) => setPlace({ screen: 'token', about: { chainId, asset } })
  return <Home {...{ selection, overview, origin, tab, open, onOpenAsset }} onTab={setTab} nfts={nfts.tab} />
}

export function Wallet() {
  const accountList = useOwnerQuery('accounts.list', {})
  const chainList = useOwnerQuery('chains.list', {})
  return (
    <Loaded query={accountList}>
      {({ accounts, selected }) => (
        <Loaded query={chainList}>
          {({ chains, selected: chainId }) => {
            const account = accounts.find(({ address }) => address === selected)
            const chain = chains.find(({ id }) => id === chainId)
            if (!account || !chain) return null
            const scope = { chainId, account: account.address }
            return <Screens selection={{ account, accounts, chain, chains, scope }} />
          }}
        </Loaded>
      )}
    </Loaded>
  )
}
