import { useState } from 'react'
import type { Address } from 'viem'
import { useChainQuery } from '../hooks/use-chain-query.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Loaded } from '../ui/loaded.tsx'
import { GuardScreen } from './guard.tsx'
import { Home, type Tab } from './home.tsx'
import { Inbox } from './inbox.tsx'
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

function Screens({ selection }: { selection: Selection }) {
  const [{ screen, token }, setPlace] = useState<{ screen: ScreenName; token?: Address }>({ screen: firstScreen })
  const [tab, setTab] = useState<Tab>(firstTab)
  // The balances are loaded here, so that moving between screens makes no RPC calls.
  const balances = useChainQuery('assets.balances', selection.scope)
  const origin = useActiveOrigin()
  const open = (name: ScreenName, about?: Address) => setPlace({ screen: name, token: about })
  const props = { selection, onBack: () => open('home') }
  const holding = balances.state === 'ready' ? balances.data.tokens.find((held) => held.token === token) : undefined

  function showActivity() {
    setTab('activity')
    open('home')
  }

  if (screen === 'accounts') return <AccountSwitcher {...props} />
  if (screen === 'chains') return <ChainSwitcher {...props} />
  if (screen === 'inbox') return <Inbox {...props} />
  if (screen === 'guard') return <GuardScreen {...props} />
  if (screen === 'receive') return <Receive {...props} />
  if (screen === 'add-token') return <AddToken {...props} />
  if (screen === 'site' && origin) return <SiteScreen {...props} origin={origin} />
  if (screen === 'token' && holding) {
    return <TokenScreen {...props} holding={holding} onSend={() => open('send', token)} />
  }
  if (screen === 'send') {
    // The key clears the form when the account or chain changes, because what was typed was meant for the old ones.
    const key = `${selection.chain.id} ${selection.account.address}`
    return <Send key={key} {...props} balances={balances} token={token} onQueued={showActivity} />
  }
  return <Home selection={selection} balances={balances} origin={origin} tab={tab} onTab={setTab} open={open} />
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
