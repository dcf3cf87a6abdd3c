import { type Account, secretOf } from '../../lib/storage/vault.ts'
import { KeylessChoices } from '../devices/keyless-choices.tsx'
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
      <DialogButton of={name} dialog={<Reveal account={account} what="key" />}>
        Show key
      </DialogButton>
      {all.length > 1 && (
        <DialogButton of={name} dialog={<RemoveAccount account={account} isLastOfSecret={isLastOfSecret} />}>
          Remove
        </DialogButton>
      )}
    </>
  )
  const tag = signer.kind === 'phrase' ? `index ${signer.index}` : undefined
  return <AddressItem address={address} name={name} tag={tag} actions={actions} />
}

function AccountGroups({ all }: { all: Account[] }) {
  const groups = Map.groupBy(all, ({ signer }) => (signer.kind === 'phrase' ? signer.secret : undefined))
  const keys = groups.get(undefined)
  const phrases = [...groups].filter(([secret]) => secret !== undefined)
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
