import { type Account, isKeyless, secretOf } from '../../lib/storage/vault.ts'
import { KeylessChoices } from '../devices/keyless-choices.tsx'
import { deviceNames } from '../devices/props.ts'
import { useAction } from '../hooks/use-action.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { CopyButton } from '../ui/copy-button.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { ErrorNotice, Notice } from '../ui/notice.tsx'
import { useNewPhrase } from '../vault/new-phrase.tsx'
import { RemoveAccount, RenameAccount, Reveal } from './account-dialogs.tsx'
import { AddPhrase, DeriveAccount, ImportAccount, WatchAddress } from './add-account-dialogs.tsx'
import { ConnectDevice } from './device-dialog.tsx'
import { useOverlay } from './overlay.tsx'
import { AddressItem, DialogButton, Group, Section } from './section.tsx'

function AccountItem({ account, all }: { account: Account; all: Account[] }) {
  const { address, name, signer } = account
  const isLastOfSecret = all.filter((other) => secretOf(other) === secretOf(account)).length === 1
  const actions = (
    <>
      <CopyButton text={address}>Copy address</CopyButton>
      <DialogButton of={name} dialog={<RenameAccount account={account} />}>
        Rename
      </DialogButton>
      {!isKeyless(account) && (
        <DialogButton of={name} dialog={<Reveal account={account} what="key" />}>
          Show key
        </DialogButton>
      )}
      {all.length > 1 && (
        <DialogButton of={name} dialog={<RemoveAccount account={account} isLastOfSecret={isLastOfSecret} />}>
          Remove
        </DialogButton>
      )}
    </>
  )
  const tag = signer.kind === 'phrase' ? `index ${signer.index}` : 'path' in signer ? signer.path : undefined
  return <AddressItem address={address} name={name} tag={tag} actions={actions} />
}

/** A QR signer gives the fingerprint of its master key, which tells two of them apart. A Ledger gives none. */
function titleOfKeyless(accounts: Account[]): string {
  const signer = accounts.at(-1)?.signer
  if (signer?.kind !== 'qr') return signer?.kind === 'ledger' ? deviceNames.ledger : 'Watch-only'
  const title = `${deviceNames.qr} ${signer.fingerprint.slice(2).toUpperCase()}`
  return signer.model ? `${title} · “${signer.model}”` : title
}

function AccountGroups({ all }: { all: Account[] }) {
  const { phrase = [], key: keys, ledger = [], qr = [], watch = [] } = Object.groupBy(all, ({ signer }) => signer.kind)
  const phrases = [...Map.groupBy(phrase, secretOf)]
  const qrSigners = Map.groupBy(qr, ({ signer }) => signer.kind === 'qr' && signer.fingerprint).values()
  const keyless = [ledger, ...qrSigners, watch].filter((accounts) => accounts.length > 0)
  const items = (accounts: Account[]) =>
    accounts.map((account) => <AccountItem key={account.address} account={account} all={all} />)

  return (
    <>
      {phrases.map(([secret, accounts], index) => {
        const title = phrases.length > 1 ? `Recovery phrase ${index + 1}` : 'Recovery phrase'
        const actions = accounts[0] && secret && (
          <>
            <DialogButton of={title} dialog={<DeriveAccount secret={secret} all={all} />}>
              Add account
            </DialogButton>
            <DialogButton of={title} dialog={<Reveal account={accounts[0]} what="phrase" />}>
              Show phrase
            </DialogButton>
          </>
        )
        return (
          <Group key={secret} title={title} actions={actions}>
            {items(accounts)}
          </Group>
        )
      })}
      {keys && <Group title="Imported keys">{items(keys)}</Group>}
      {keyless.map((accounts) => (
        <Group key={titleOfKeyless(accounts)} title={titleOfKeyless(accounts)}>
          {items(accounts)}
        </Group>
      ))}
    </>
  )
}

export function Accounts() {
  const { open } = useOverlay()
  const { run, error } = useAction()
  const { pending, begin } = useNewPhrase()
  const createPhrase = async () => open(<AddPhrase shown={await begin()} />)
  const actions = (
    <>
      <Button aria-haspopup="dialog" onClick={() => run(createPhrase)}>
        New phrase
      </Button>
      <DialogButton look="primary" dialog={<ImportAccount />}>
        Import
      </DialogButton>
    </>
  )
  return (
    <Section
      title="Accounts"
      lead="To use one, open a site and choose Countersign as your wallet. Nothing is signed until you have read it and approved."
      actions={actions}
    >
      <ErrorNotice error={error} />
      {pending && (
        <Notice tone="caution">Your new phrase is not saved yet. Press New phrase to go on with the same words.</Notice>
      )}
      <Loaded query={useOwnerQuery('accounts.list', {})}>{({ accounts }) => <AccountGroups all={accounts} />}</Loaded>
      <KeylessChoices
        title="Add an account whose key is elsewhere"
        opensDialog
        onChoose={(kind) => open(kind === 'watch' ? <WatchAddress /> : <ConnectDevice kind={kind} />)}
      />
    </Section>
  )
}
