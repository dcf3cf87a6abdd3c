import { useState } from 'react'
import type { OwnerResult } from '../../lib/api/owner/dispatch.ts'
import type { Chain } from '../../lib/chain/rpc/chain.ts'
import type { PageRequest } from '../../lib/portfolio/activity-page.ts'
import { type Account, isWatched } from '../../lib/storage/vault.ts'
import { type HistoryState, useHistory } from '../hooks/use-history.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { Icon } from '../ui/icon.tsx'
import { Entry } from './activity-entry.tsx'
import { Empty, LoadedList, openSettings } from './layout.tsx'
import { counted, ReachNote } from './reach-note.tsx'

type PageProps = { request: PageRequest; canSign: boolean }

/** The pages after this one follow its live cursor, so new entries cause no gap or repeat. */
function Entries({ request, canSign, page: { items, next } }: PageProps & { page: Listed }) {
  const [showsOlder, setShowsOlder] = useState(false)
  return (
    <>
      <ul className="items">
        {items.map((item) => (
          <Entry key={item.id} item={item} canSign={canSign} />
        ))}
      </ul>
      {next && showsOlder && <Page request={{ ...request, before: next }} canSign={canSign} />}
      {next && !showsOlder && (
        <Button look="link" onClick={() => setShowsOlder(true)}>
          Show older
        </Button>
      )}
    </>
  )
}

type Listed = OwnerResult<'activity.list'>

function Page(props: PageProps) {
  const query = useOwnerQuery('activity.list', props.request)
  return <LoadedList query={query}>{(page) => <Entries {...props} page={page} />}</LoadedList>
}

/** Its entries are asked for only once it is opened. */
function Fold({ count, request }: { count: number; request: PageRequest }) {
  const [isOpen, setIsOpen] = useState(false)
  return (
    <details className="disclosure fold" onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary>
        <Icon name="right" />
        {counted(count, 'likely spam transfer')} hidden
      </summary>
      {isOpen && <Page request={{ ...request, isFolded: true }} canSign={false} />}
    </details>
  )
}

function Nothing({ search, history }: { search: string; history: HistoryState }) {
  if (search) {
    return (
      <Empty icon="search" title="Nothing matches">
        Search by a name, an address, a token, an amount, a hash or a site.
      </Empty>
    )
  }
  if (history.looks === 0) return <LoadedList query={{ state: 'loading' }}>{() => null}</LoadedList>
  return (
    <Empty icon="clock" title="No activity found">
      What this account signs in Countersign appears here, with the tokens and NFTs that it sends and receives.
    </Empty>
  )
}

function ScopedActivity({ account, chain }: { account: Account; chain: Chain }) {
  const history = useHistory({ chainId: chain.id, account: account.address })
  const [text, setText] = useState('')
  const search = text.trim()
  const request = { account: account.address, search }
  const answer = useOwnerQuery('activity.list', request)
  // The last list stays while the next is on its way, so that typing does not make it flicker.
  const [query, setQuery] = useState(answer)
  if (answer.state !== 'loading' && answer !== query) setQuery(answer)
  const { symbol } = chain.currency
  return (
    <>
      <label className="activity-search">
        <Icon name="search" />
        <input
          type="search"
          aria-label="Search activity"
          placeholder="Search name, address, token or hash"
          maxLength={200}
          autoComplete="off"
          spellCheck={false}
          value={text}
          onChange={({ currentTarget }) => setText(currentTarget.value)}
        />
      </label>
      <LoadedList query={query}>
        {(page) => (
          <>
            {page.items.length === 0 ? (
              <Nothing search={search} history={history} />
            ) : (
              <Entries request={request} canSign={!isWatched(account)} page={page} />
            )}
            {page.folded > 0 && <Fold count={page.folded} request={request} />}
          </>
        )}
      </LoadedList>
      <Button look="link" onClick={() => openSettings('payments')}>
        Export payments
      </Button>
      <ReachNote history={history} chain={chain.name}>
        <p>
          {history.reach?.logsNative
            ? `Plain ${symbol} payments leave a log only since this chain’s Amsterdam upgrade.`
            : `Plain ${symbol} payments leave no log on this chain, so only those that you signed here are listed.`}
          {history.reach?.cut.includes('transfers') && ' Only 1,000 transfers are kept, so older ones are missing.'}
          {history.reach?.cut.includes('logs') && ' Some contracts logged more than could be kept.'}
        </p>
      </ReachNote>
    </>
  )
}

export const Activity = ({ account, chain }: { account: Account; chain: Chain }) => (
  <ScopedActivity key={`${chain.id} ${account.address}`} account={account} chain={chain} />
)
