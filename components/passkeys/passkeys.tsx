import { type Account, secretOf } from '../../lib/storage/vault.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { DialogButton, Group, Item, Tile } from '../settings/section.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { AddPasskey, Enrol, type Enrolled, Protect, RemovePasskey, Unprotect } from './dialogs.tsx'
import { CheckSettings } from './unconfirmed.tsx'

function Unavailable() {
  return (
    <Group title="Passkeys">
      <Item picture={<Tile icon="shield" />} name="Not available in this wallet">
        <p>
          A passkey locks a key that is stored here, and this wallet stores none. A device asks for its own
          confirmation.
        </p>
      </Item>
    </Group>
  )
}

function SetUpOffer({ accounts, hasVaultAside }: Enrolled) {
  if (!accounts.some(secretOf)) return <Unavailable />
  const setUp = (
    <DialogButton look="primary" dialog={<Enrol hasVaultAside={hasVaultAside} />}>
      Set up a passkey
    </DialogButton>
  )
  return (
    <Group title="Passkeys">
      <Item picture={<Tile icon="shield" />} name="Approve with a touch" actions={setUp}>
        <p>
          A program that drives this browser can click Approve and type a password. It cannot give your fingerprint or
          touch your security key.
        </p>
      </Item>
    </Group>
  )
}

function SecretItem({
  accounts,
  isProtected,
  hasVaultAside,
}: {
  accounts: Account[]
  isProtected: boolean
  hasVaultAside: boolean
}) {
  const names = accounts.map(({ name }) => name).join(', ')
  const name = accounts[0]?.signer.kind === 'key' ? 'Imported key' : 'Recovery phrase'
  const action = isProtected ? (
    <DialogButton of={names} dialog={<Unprotect />}>
      Take out, or recover
    </DialogButton>
  ) : (
    <DialogButton of={names} dialog={<Protect hasVaultAside={hasVaultAside} />}>
      Put under passkeys
    </DialogButton>
  )
  return (
    <Item
      picture={<Tile icon={isProtected ? 'shield' : 'lock'} />}
      name={name}
      tag={isProtected ? 'needs a passkey' : 'password only'}
      actions={action}
    >
      <p>
        <UntrustedText text={names} />
      </p>
    </Item>
  )
}

function EnrolledPasskeys({ passkeys, accounts, underPasskey, hasVaultAside }: Enrolled) {
  const actions = (
    <>
      <DialogButton dialog={<CheckSettings />}>Check my settings</DialogButton>
      <DialogButton dialog={<AddPasskey enrolled={passkeys.map(({ id }) => id)} />}>Add a passkey</DialogButton>
    </>
  )
  return (
    <>
      <Group title="Passkeys" actions={actions}>
        {passkeys.map(({ id, name }) => (
          <Item
            key={id}
            picture={<Tile icon="grant" />}
            name={name}
            actions={
              passkeys.length > 1 && (
                <DialogButton of={name} dialog={<RemovePasskey id={id} name={name} />}>
                  Remove
                </DialogButton>
              )
            }
          >
            <p>Approves signatures, and any change that could weaken this wallet.</p>
          </Item>
        ))}
      </Group>
      <Group title="What they protect">
        {[...Map.groupBy(accounts.filter(secretOf), secretOf)].map(([secret, held]) => (
          <SecretItem
            key={secret}
            accounts={held}
            isProtected={held.some(({ address }) => underPasskey.includes(address))}
            hasVaultAside={hasVaultAside}
          />
        ))}
      </Group>
    </>
  )
}

export function Passkeys() {
  return (
    <Loaded query={useOwnerQuery('passkeys.list', {})}>
      {(enrolled) =>
        enrolled.passkeys.length === 0 ? <SetUpOffer {...enrolled} /> : <EnrolledPasskeys {...enrolled} />
      }
    </Loaded>
  )
}
