import type { Address } from 'viem'
import { callOwner } from '../../lib/api/owner/client.ts'
import { KindTag } from '../devices/kind-tag.tsx'
import { useAction } from '../hooks/use-action.ts'
import { Button } from '../ui/button.tsx'
import { Icon } from '../ui/icon.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { Identicon } from '../values/identicon.tsx'
import { HexView } from '../values/value.tsx'
import { ChainMark, ListButton, Page, SettingsLink } from './layout.tsx'
import type { ScreenProps } from './selection.ts'

export function AccountSwitcher({ selection: { account, accounts }, onBack }: ScreenProps) {
  const { run, busy, error } = useAction()
  const select = (address: Address) => callOwner('accounts.select', { address }).then(onBack)
  const phrase = [account, ...accounts].flatMap(({ signer }) => (signer.kind === 'phrase' ? [signer.secret] : []))[0]
  const add = async () => select((await callOwner('accounts.derive', { secret: phrase })).address)
  return (
    <Page name="accounts" title="Accounts" onBack={onBack}>
      <ul className="items">
        {accounts.map(({ address, name, signer }) => (
          <ListButton
            key={address}
            isChosen={address === account.address}
            symbol={<Identicon address={address} />}
            title={name}
            tag={<KindTag kind={signer.kind} />}
            detail={<HexView hex={address} />}
            onClick={() => run(() => select(address))}
          />
        ))}
      </ul>
      <div className="popup-actions">
        <ErrorNotice error={error} />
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

export function ChainSwitcher({ selection: { chain, chains }, onBack }: ScreenProps) {
  const { run, error } = useAction()
  return (
    <Page name="chains" title="Chains" onBack={onBack}>
      <ul className="items">
        {chains.map(({ id, name, currency }) => (
          <ListButton
            key={id}
            isChosen={id === chain.id}
            symbol={<ChainMark id={id} name={name} />}
            title={name}
            detail={`Chain ${id} · ${currency.symbol}`}
            onClick={() => run(() => callOwner('chains.select', { chainId: id }).then(onBack))}
          />
        ))}
      </ul>
      <div className="popup-actions">
        <ErrorNotice error={error} />
        <SettingsLink section="chains">Add or edit chains in Settings</SettingsLink>
      </div>
    </Page>
  )
}
