import type { Address } from 'viem'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { OwnerResult } from '../../lib/api/owner/dispatch.ts'
import type { ChainWorth } from '../../lib/portfolio/overview.ts'
import { formatDollars } from '../../lib/portfolio/prices/dollars.ts'
import { KindTag } from '../devices/kind-tag.tsx'
import { useAction } from '../hooks/use-action.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { Icon } from '../ui/icon.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { Identicon } from '../values/identicon.tsx'
import { ChainLogo } from '../values/logo.tsx'
import { ago } from '../values/times.ts'
import { HexView } from '../values/value.tsx'
import { ListButton, openSettings, Page, SettingsLink } from './layout.tsx'
import type { ScreenProps } from './selection.ts'

type TotalProps = { total: OwnerResult<'overview.totals'>[number] | undefined; chainCount: number }

function LastTotal({ total, chainCount }: TotalProps) {
  if (!total) return null
  return (
    <span className="account-total">
      <strong className="figure">{formatDollars(BigInt(total.value))}</strong> {ago(total.asOf)}
      {total.chains < chainCount && `, on ${total.chains} of ${chainCount} chains`}
    </span>
  )
}

export function AccountSwitcher({ selection: { account, accounts, chains }, onBack }: ScreenProps) {
  const query = useOwnerQuery('overview.totals', {})
  const totals = query.state === 'ready' ? query.data : []
  const { run, busy, error } = useAction()
  const select = (address: Address) => callOwner('accounts.select', { address }).then(onBack)
  const phrase = [account, ...accounts].flatMap(({ signer }) => (signer.kind === 'phrase' ? [signer.secret] : []))[0]
  const add = async () => select((await callOwner('accounts.derive', { secret: phrase })).address)
  return (
    <Page name="accounts" title="Accounts" onBack={onBack}>
      {/* The rows wait for their totals, so that none moves under the pointer. */}
      <ul className="items" hidden={query.state === 'loading'}>
        {accounts.map(({ address, name, signer }) => (
          <ListButton
            key={address}
            isChosen={address === account.address}
            symbol={<Identicon address={address} />}
            title={name}
            tag={<KindTag kind={signer.kind} />}
            detail={
              <>
                <HexView hex={address} />
                <LastTotal total={totals.find((total) => total.account === address)} chainCount={chains.length} />
              </>
            }
            onClick={() => run(() => select(address))}
          />
        ))}
      </ul>
      <div className="popup-actions">
        <ErrorNotice error={error} />
        {totals.length > 0 && <p className="footnote">Last known totals, without assets that have no price.</p>}
        {phrase && (
          <Button busy={busy} onClick={() => run(add)}>
            {!busy && <Icon name="plus" />}
            Add account
          </Button>
        )}
        <SettingsLink section="accounts">Import, connect or watch accounts in Settings</SettingsLink>
      </div>
    </Page>
  )
}

function Subtotal({ state, snapshot, value }: ChainWorth) {
  const note = state === 'failed' ? 'No answer' : snapshot?.hasOldHead ? 'Only old blocks' : undefined
  return (
    <>
      {value !== undefined && formatDollars(value)}
      {note && <span className="remark tone-caution">{note}</span>}
      {state !== 'ready' && snapshot && value !== undefined && (
        <span className="item-detail">{ago(snapshot.asOf)}</span>
      )}
    </>
  )
}

export function ChainSwitcher({
  selection: { chain, chains },
  worths,
  onBack,
}: ScreenProps & { worths: ChainWorth[] }) {
  const subtotals = new Map(worths.map((worth) => [worth.chain.id, <Subtotal key={worth.chain.id} {...worth} />]))
  const { run, error } = useAction()
  return (
    <Page name="chains" title="Chains" onBack={onBack}>
      <p className="footnote">You send on the selected chain, and new sites start on it.</p>
      <ul className="items">
        {chains.map(({ id, name, currency }) => (
          <ListButton
            key={id}
            isChosen={id === chain.id}
            symbol={<ChainLogo id={id} name={name} />}
            title={name}
            aside={subtotals.get(id)}
            detail={`Chain ${id} · ${currency.symbol}`}
            onClick={() => run(() => callOwner('chains.select', { chainId: id }).then(onBack))}
          />
        ))}
      </ul>
      <div className="popup-actions">
        <ErrorNotice error={error} />
        <Button onClick={() => openSettings('chains/add')}>
          <Icon name="plus" />
          Add a chain
        </Button>
        <SettingsLink section="chains">Edit chains in Settings</SettingsLink>
      </div>
    </Page>
  )
}
