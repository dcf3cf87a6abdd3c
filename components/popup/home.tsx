import type { KeyboardEvent, ReactNode } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { Asset } from '../../lib/core/action/asset.ts'
import { totalOf, withWorth } from '../../lib/portfolio/overview.ts'
import { isWatched } from '../../lib/storage/vault.ts'
import { KindTag } from '../devices/kind-tag.tsx'
import { useAction } from '../hooks/use-action.ts'
import type { Overview } from '../hooks/use-overview.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button, IconButton } from '../ui/button.tsx'
import { CopyButton } from '../ui/copy-button.tsx'
import { Heading } from '../ui/heading.tsx'
import { Icon } from '../ui/icon.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { Identicon } from '../values/identicon.tsx'
import { ChainLogo } from '../values/logo.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { HexView } from '../values/value.tsx'
import { Activity } from './activity.tsx'
import { Allowances } from './allowances.tsx'
import { useGuardOnHome } from './guard.tsx'
import { Headline } from './headline.tsx'
import { InboxBanner } from './inbox.tsx'
import { Banner, openSettings, SettingsLink } from './layout.tsx'
import { PayeeBanner } from './payee-requests.tsx'
import { OldHeadNotice, RpcNotice } from './rpc-notice.tsx'
import { type ScreenName, type Selection, sendLabel } from './selection.ts'
import { SiteBar } from './site.tsx'
import { TokenList } from './token-list.tsx'

const tabs = ['tokens', 'nfts', 'activity', 'allowances'] as const
export type Tab = (typeof tabs)[number]
const tabLabels: Record<Tab, string> = {
  tokens: 'Tokens',
  nfts: 'NFTs',
  activity: 'Activity',
  allowances: 'Allowances',
}

function Tabs({ tab, onTab }: { tab: Tab; onTab: (tab: Tab) => void }) {
  function step({ key, currentTarget }: KeyboardEvent<HTMLElement>) {
    const at = tabs.indexOf(tab)
    const next = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[key]
    const chosen = next === undefined ? undefined : tabs.at(next)
    if (!chosen) return
    onTab(chosen)
    currentTarget.querySelector<HTMLElement>(`#tab-${chosen}`)?.focus()
  }
  return (
    <div className="popup-tabs" role="tablist" onKeyDown={step}>
      {tabs.map((name) => (
        <button
          key={name}
          id={`tab-${name}`}
          type="button"
          role="tab"
          aria-selected={name === tab}
          tabIndex={name === tab ? 0 : -1}
          onClick={() => onTab(name)}
        >
          {tabLabels[name]}
        </button>
      ))}
    </div>
  )
}

function QueueBanner() {
  const queue = useOwnerQuery('queue.view', {})
  const { run, error } = useAction()
  if (queue.state !== 'ready' || !queue.data) return null
  const { id, waiting } = queue.data
  return (
    <>
      <Banner icon="clock" onClick={() => run(() => callOwner('queue.show', { id }))}>
        {waiting.length === 1 ? '1 request is' : `${waiting.length} requests are`} waiting for you
      </Banner>
      <ErrorNotice error={error} />
    </>
  )
}

type HomeProps = {
  selection: Selection
  overview: Overview
  origin: string | undefined
  tab: Tab
  onTab: (tab: Tab) => void
  nfts: ReactNode
  open: (screen: ScreenName) => void
  onOpenAsset: (chainId: number, asset: Asset) => void
}

export function Home({ selection, overview, origin, tab, onTab, nfts, open, onOpenAsset }: HomeProps) {
  const { account, chain, scope } = selection
  const locking = useAction()
  const balances = overview.balancesOn(chain.id)
  const selected = overview.chains.find((each) => each.chain.id === chain.id) ?? withWorth({ chain, state: 'loading' })
  const total = totalOf(overview.chains)
  const status = balances.state === 'ready' ? { ...balances.data.setting, ...balances.data.delegation } : undefined
  const guard = useGuardOnHome(selection, status, () => open('guard'))
  return (
    <div className="popup-screen" data-screen="home">
      <header className="popup-bar">
        <Heading>
          <button type="button" className="switcher" title="Switch account" onClick={() => open('accounts')}>
            <Identicon address={account.address} />
            <span className="visually-hidden">Account: </span>
            <UntrustedText text={account.name} />
            <Icon name="down" />
          </button>
        </Heading>
        <button type="button" className="switcher switcher-chain" title="Switch chain" onClick={() => open('chains')}>
          <ChainLogo id={chain.id} name={chain.name} />
          <span className="visually-hidden">Chain: </span>
          <UntrustedText text={chain.name} />
          <Icon name="down" />
        </button>
        <IconButton icon="lock" label="Lock now" onClick={() => locking.run(() => callOwner('vault.lock', {}))} />
        <IconButton icon="settings" label="Settings" onClick={() => openSettings()} />
      </header>
      <ErrorNotice error={locking.error} />
      <QueueBanner />
      <InboxBanner onOpen={() => open('inbox')} />
      <PayeeBanner onOpen={() => open('inbox')} />
      <div className="popup-scroll">
        <RpcNotice chain={chain} balances={balances} />
        <OldHeadNotice {...selected} />
        {guard.notice}
        <div className="summary headline panel">
          <Headline chains={overview.chains} selected={selected} total={total} />
          <div className="summary-marks">
            <KindTag kind={account.signer.kind} />
            {guard.mark}
          </div>
          <p className="headline-address">
            <HexView hex={account.address} />
            <CopyButton text={account.address}>Copy</CopyButton>
          </p>
          <div className="button-row">
            <Button look={isWatched(account) ? 'secondary' : 'primary'} onClick={() => open('send')}>
              <Icon name="out" />
              {sendLabel(account)}
            </Button>
            <Button onClick={() => open('receive')}>
              <Icon name="in" />
              Receive
            </Button>
          </div>
        </div>
        <Tabs tab={tab} onTab={onTab} />
        <div className="popup-panel" role="tabpanel" aria-labelledby={`tab-${tab}`}>
          {tab === 'tokens' && (
            <TokenList
              key={account.address}
              {...{ overview, selected }}
              isNativeShown={!total}
              onOpen={onOpenAsset}
              onAdd={() => open('add-token')}
            />
          )}
          {tab === 'nfts' && nfts}
          {tab === 'activity' && <Activity account={account} chain={chain} />}
          {tab === 'allowances' && <Allowances scope={scope} chain={chain} isWatched={isWatched(account)} />}
          {tab === 'allowances' && balances.state === 'failed' && (
            <SettingsLink section="chains">Check this chain's RPCs in Settings</SettingsLink>
          )}
        </div>
      </div>
      {origin && <SiteBar origin={origin} selection={selection} onOpen={() => open('site')} />}
    </div>
  )
}
