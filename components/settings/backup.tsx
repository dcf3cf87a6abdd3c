import { callOwner } from '../../lib/api/owner/client.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Loaded } from '../ui/loaded.tsx'
import { Notice } from '../ui/notice.tsx'
import { useSignerKinds } from '../vault/use-signer-kinds.ts'
import { MergeBackup } from './backup-merge.tsx'
import { PasswordDialog } from './dialog.tsx'
import { download } from './download.ts'
import { DialogButton, Group, Item, Section, Tile } from './section.tsx'

function CreateBackup({ holdsSecret }: { holdsSecret: boolean }) {
  async function send(password: string) {
    const { file } = await callOwner('backup.create', {}, password)
    return `Downloading ${download('backup', 'json', [file])}. Keep a copy away from this device.`
  }
  return (
    <PasswordDialog
      title="Download a backup"
      lead={`The file is encrypted with your password as it is today. Whoever has both ${holdsSecret ? 'has all the funds of the keys stored here' : 'sees your addresses and settings, and can sign nothing'}.`}
      submit="Download"
      onSubmit={send}
    />
  )
}

function ExportDamaged() {
  async function send(password: string) {
    const { file } = await callOwner('backup.exportDamaged', {}, password)
    return `Downloading ${download('damaged-vault', 'json', [file])}.`
  }
  return (
    <PasswordDialog
      title="Download the damaged vault"
      lead="It is as it was found, and still encrypted. Countersign cannot repair it."
      submit="Download"
      onSubmit={send}
    />
  )
}

function ResetUnreadable({ hasGuards }: { hasGuards: boolean }) {
  async function send(password: string) {
    await callOwner('backup.resetUnreadable', {}, password)
    return 'The settings that could not be read have their defaults again.'
  }
  return (
    <PasswordDialog
      title="Reset the damaged settings?"
      lead="Your accounts, policy and other settings stay as they are. If the chains are reset, their public RPCs come back."
      submit="Reset"
      onSubmit={send}
    >
      {hasGuards && (
        <Notice tone="caution">The guard will be off for every account, until you turn it on again under Guard.</Notice>
      )}
    </PasswordDialog>
  )
}

export function Backup() {
  const has = useSignerKinds()
  const holdsSecret = has?.('phrase', 'key') ?? true
  const lead = [
    'One encrypted file brings this wallet back in another browser.',
    has?.('phrase') && 'Keep your phrases on paper too.',
    has?.('ledger', 'qr') && 'It does not hold the keys of a Ledger or a QR signer.',
  ]
  return (
    <Section title="Backup" lead={lead.filter(Boolean).join(' ')}>
      <Loaded query={useOwnerQuery('backup.damage', {})}>
        {({ vaultsAside, unreadable }) => (
          <Group>
            <Item
              picture={<Tile icon="archive" />}
              name="Back up this wallet"
              actions={
                <DialogButton look="primary" dialog={<CreateBackup holdsSecret={holdsSecret} />}>
                  Download a backup
                </DialogButton>
              }
            >
              <p>
                Accounts, {has?.('phrase') && 'phrases, '}
                {holdsSecret && 'keys, '}chains, sites, address book, tokens, policy, guards and what you taught. Not
                the journal or your activity.
              </p>
            </Item>
            <Item
              picture={<Tile icon="in" />}
              name="Restore"
              actions={
                <DialogButton look="secondary" dialog={<MergeBackup />}>
                  Restore a backup
                </DialogButton>
              }
            >
              <p>Adds the accounts and settings that this wallet lacks. What you removed or changed since stays so.</p>
            </Item>
            {unreadable.length > 0 && (
              <Item
                picture={<Tile icon="alert" />}
                name={`Stored settings cannot be read: ${unreadable.join(', ')}`}
                actions={
                  <DialogButton look="secondary" dialog={<ResetUnreadable hasGuards={unreadable.includes('guards')} />}>
                    Reset them
                  </DialogButton>
                }
              >
                <p>Restore a backup. If you have none, reset them to their defaults.</p>
              </Item>
            )}
            {vaultsAside > 0 && (
              <Item
                picture={<Tile icon="alert" />}
                name="A damaged vault was kept aside"
                actions={
                  <DialogButton look="secondary" dialog={<ExportDamaged />}>
                    Download it
                  </DialogButton>
                }
              >
                <p>It may hold keys that were added after the backup that took its place.</p>
              </Item>
            )}
          </Group>
        )}
      </Loaded>
    </Section>
  )
}
