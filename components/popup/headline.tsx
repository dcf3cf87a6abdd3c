import type { Chain } from '../../lib/chain/rpc/chain.ts'
import type { ChainWorth, Total } from '../../lib/portfolio/overview.ts'
import { formatDollars } from '../../lib/portfolio/prices/dollars.ts'
import { Icon, Spinner } from '../ui/icon.tsx'
import { ago } from '../values/times.ts'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { DollarFigure } from './figures.tsx'
import { AmountFigure, balanceClass } from './layout.tsx'

const listFormat = new Intl.ListFormat('en')

function chainsThat(chains: Chain[], why: string): string[] {
  if (chains.length === 0) return []
  const names = chains.length > 2 ? `${chains.length} chains` : listFormat.format(chains.map(({ name }) => name))
  return [`${names} (${why})`]
}

function failingOn(chains: ChainWorth[], where: string): string {
  const symbols = [...new Set(chains.flatMap(({ failing }) => failing))]
  const named = symbols.length > 4 ? [...symbols.slice(0, 3), `${symbols.length - 3} more`] : symbols
  return `${listFormat.format(named)} on ${where} (price feed failing)`
}

function LeftOut({ unpriced, feedFailed, failed, oldHead, unread }: Total['leftOut']) {
  const parts = [
    ...chainsThat(failed, 'no answer'),
    ...chainsThat(oldHead, 'only old blocks'),
    ...(feedFailed.length > 2
      ? [failingOn(feedFailed, `${feedFailed.length} chains`)]
      : feedFailed.map((each) => failingOn([each], each.chain.name))),
    ...chainsThat(unread, 'not read yet'),
    ...(unpriced > 0 ? [`${unpriced} ${unpriced === 1 ? 'asset' : 'assets'} with no price`] : []),
  ]
  if (parts.length === 0) return null
  return (
    <p
      className={failed.length + oldHead.length + feedFailed.length > 0 ? 'left-out tone-caution' : 'left-out'}
      data-left-out
    >
      <UntrustedText text={`Leaves out ${listFormat.format(parts)}`} />
    </p>
  )
}

/** Says so whenever one of these chains is shown as it last was. */
function Freshness({ chains }: { chains: ChainWorth[] }) {
  const times = chains.flatMap(({ state, snapshot }) => (snapshot && state !== 'ready' ? snapshot.asOf : []))
  const isUpdating = chains.some(({ state }) => state === 'loading')
  return (
    <p className="freshness" role="status" data-freshness>
      {times.length > 0 && (
        <>
          {isUpdating ? <Spinner /> : <Icon name="clock" />}
          Last known, {ago(Math.min(...times))}
          {isUpdating && <span className="visually-hidden">. Updating.</span>}
        </>
      )}
    </p>
  )
}

function NativeBalance({ snapshot, state }: ChainWorth) {
  if (snapshot) return <AmountFigure {...snapshot.native} />
  if (state === 'failed') return <span className="balance-unknown">Balance unavailable</span>
  return <span className="skeleton" role="status" aria-label="Loading the balance" />
}

type Props = { chains: ChainWorth[]; selected: ChainWorth; total: Total | undefined }

/** The total in dollars or, where there is no price, the selected chain's native balance. */
export function Headline({ chains, selected, total }: Props) {
  const label =
    total && chains.length > 1 ? 'Total on all chains' : `${total ? 'Total' : 'Balance'} on ${selected.chain.name}`
  const dated = total?.counted ?? chains.filter((each) => each === selected || each.state === 'loading')
  return (
    <>
      <div className="headline-top">
        <p className="headline-label">
          <UntrustedText text={label} />
        </p>
        <Freshness chains={dated} />
      </div>
      <p className={balanceClass(total ? formatDollars(total.value) : selected.snapshot?.native.number)} data-balance>
        {total ? <DollarFigure value={total.value} /> : <NativeBalance {...selected} />}
      </p>
      {total && <LeftOut {...total.leftOut} />}
    </>
  )
}
