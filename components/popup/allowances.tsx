import { useEffect, useId, useRef, useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { OwnerResult } from '../../lib/api/owner/dispatch.ts'
import type { Chain } from '../../lib/chain/rpc/chain.ts'
import type { LiveAllowance } from '../../lib/portfolio/allowances.ts'
import { describeError, useAction } from '../hooks/use-action.ts'
import type { Scope } from '../hooks/use-chain-query.ts'
import { type HistoryState, useHistory } from '../hooks/use-history.ts'
import { type Query, useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { Disclosure } from '../ui/disclosure.tsx'
import { ErrorNotice, Notice } from '../ui/notice.tsx'
import { TokenLogo } from '../values/logo.tsx'
import { Rows } from '../values/rows.tsx'
import { AmountFigure, Empty, LoadedList } from './layout.tsx'
import { counted, ReachNote } from './reach-note.tsx'

type Listing = OwnerResult<'allowances.list'>
type ListProps = { scope: Scope; isWatched: boolean }

/** Searches once, and reads what was found again after each look at the logs and each of the account's transactions. */
function useAllowances({ chainId, account }: Scope, looks: number): Query<Listing> {
  const stampQuery = useOwnerQuery('assets.stamp', { chainId, account })
  const stamp = stampQuery.state === 'ready' ? stampQuery.data : undefined
  const [query, setQuery] = useState<Query<Listing>>({ state: 'loading' })
  const [tries, setTries] = useState(0)
  const hasSearched = useRef(false)
  const asking = useRef(Promise.resolve())
  const [readAfter, setReadAfter] = useState(0)

  useEffect(() => {
    if (stamp === undefined) return
    let isWanted = true
    function retry() {
      setQuery({ state: 'loading' })
      setTries((count) => count + 1)
    }
    // One at a time, so that a look that ends during the search does not start a second search.
    asking.current = asking.current.then(async () => {
      if (!isWanted) return
      try {
        const data = await callOwner('allowances.list', { chainId, account, isRefresh: hasSearched.current })
        hasSearched.current = data.searched !== undefined
        setQuery({ state: 'ready', data })
        setReadAfter(looks)
      } catch (error) {
        setQuery({ state: 'failed', error: describeError(error), retry })
      }
    })
    return () => {
      isWanted = false
    }
  }, [chainId, account, stamp, looks, tries])

  if (stampQuery.state === 'failed') return stampQuery
  // An empty list says nothing until the first look's finds have been read too.
  return query.state === 'ready' && query.data.allowances.length === 0 && readAfter === 0 ? { state: 'loading' } : query
}

function Allowance({ scope, isWatched, allowance }: ListProps & { allowance: LiveAllowance }) {
  const { asset, spender, amount, remarks, isUnlimited, isClaim } = allowance
  const { run, busy, error } = useAction()
  const id = useId()
  const revoke = () => callOwner('allowances.revoke', { ...scope, asset, spender: spender.address })
  const token = amount.unlisted && {
    label: 'Token',
    value: { type: 'address' as const, address: amount.unlisted },
    remarks: [{ text: 'unlisted token', tone: 'caution' as const }],
  }
  const unnamed = spender.name ? [] : [{ text: 'not on any list', tone: 'caution' as const }]
  return (
    <li className="panel allowance" data-unlimited={(isUnlimited && !isClaim) || undefined}>
      <div className="allowance-head">
        <TokenLogo chainId={scope.chainId} asset={asset} symbol={amount.unit} />
        <div id={id}>
          <h2>
            <AmountFigure {...amount} />
          </h2>
          {remarks.map(({ text, tone }) => (
            <p key={text} className={`remark tone-${tone}`}>
              {text}
            </p>
          ))}
        </div>
        {!isWatched && (
          <Button busy={busy} aria-describedby={id} onClick={() => run(revoke)}>
            Revoke
          </Button>
        )}
      </div>
      <Rows rows={[{ label: 'Spender', value: spender, remarks: unnamed }, ...(token ? [token] : [])]} />
      <ErrorNotice error={error} />
    </li>
  )
}

function List({ allowances, ...props }: ListProps & { allowances: LiveAllowance[] }) {
  return (
    <ul className="allowances">
      {allowances.map((allowance) => (
        <Allowance key={allowance.asset + allowance.spender.address} {...props} allowance={allowance} />
      ))}
    </ul>
  )
}

function Found({ listing, history, ...props }: ListProps & { listing: Listing; history: HistoryState }) {
  const { reach, error } = history
  const real = listing.allowances.filter(({ isClaim }) => !isClaim)
  const claims = listing.allowances.filter(({ isClaim }) => isClaim)
  const unlimited = real.filter(({ isUnlimited }) => isUnlimited).length
  const isCut = reach?.cut.some((list) => list === 'approvals' || list === 'claims' || list === 'logs')
  const isSure = reach?.isWhole && !reach.obstacle && !error && !isCut && listing.searched && claims.length === 0
  return (
    <>
      {real.length > 0 ? (
        <>
          <p className="allowances-total">
            {counted(real.length, 'allowance')}
            {unlimited > 0 && <b> · {unlimited} unlimited</b>}
          </p>
          <List {...props} allowances={real} />
        </>
      ) : isSure ? (
        <Empty icon="shield" title="No allowances">
          When you let a contract take your tokens, it appears here until you revoke it.
        </Empty>
      ) : (
        <Empty icon="grant" title="None found so far">
          The search was not complete, so there may be some.
        </Empty>
      )}
      {claims.length > 0 && (
        <Disclosure summary={`${counted(claims.length, 'allowance')} that only an unlisted token claims`}>
          <Notice tone="caution">
            Spam tokens make allowances up, to lure you to a site or into a costly Revoke. Revoke one only if you know
            the token.
          </Notice>
          <List {...props} allowances={claims} />
        </Disclosure>
      )}
      {isCut && <p className="footnote">There were more logs of approvals than are kept, so some may be missing.</p>}
    </>
  )
}

function describeSearch({ searched }: Listing): string {
  if (!searched) return 'Your tokens could not be asked about known spenders, because no RPC answered.'
  const { tokens, spenders, unasked } = searched
  const rest = unasked > 0 ? ` ${counted(unasked, 'more token')} could not be asked.` : ''
  return `The wallet asked ${counted(tokens, 'token')} about ${counted(spenders, 'known spender')}, whatever the allowance’s age.${rest}`
}

function ScopedAllowances({ chain, ...props }: ListProps & { chain: Chain }) {
  const history = useHistory(props.scope)
  const query = useAllowances(props.scope, history.looks)
  return (
    <LoadedList query={query}>
      {(listing) => (
        <>
          <Found {...props} listing={listing} history={history} />
          <ReachNote history={history} chain={chain.name}>
            <p>
              {describeSearch(listing)} A signed permit appears once it is used.
              {props.isWatched && ' Revoking needs the account’s key.'}
            </p>
          </ReachNote>
        </>
      )}
    </LoadedList>
  )
}

export const Allowances = (props: ListProps & { chain: Chain }) => (
  <ScopedAllowances key={`${props.scope.chainId} ${props.scope.account}`} {...props} />
)
