import type { Account } from '../../lib/vault/record.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Group, Item, Opener, Tile } from '../settings/section.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { Foreign } from '../values/foreign.tsx'
import { AddPasskey, Enrol, type Enrolled, Protect, Release, RemovePasskey } from './dialogs.tsx'
import { CheckSettings } from './unconfirmed.tsx'

function Offer({ hasVaultAside }: Enrolled) {
  const setUp = (
    <Opener look="primary" dialog={<Enrol hasVaultAside={hasVaultAside} />}>
      Set up a passkey
    </Opener>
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
  isUnder,
  hasVaultAside,
}: {
  accounts: Account[]
  isUnder: boolean
  hasVaultAside: boolean
}) {
  const names = accounts.map(({ name }) => name).join(', ')
  const name = accounts[0]?.signer.kind === 'key' ? 'Imported key' : 'Recovery phrase'
  const action = isUnder ? (
    <Opener of={names} dialog={<Release />}>
      Take out, or recover
    </Opener>
  ) : (
    <Opener of={names} dialog={<Protect hasVaultAside={hasVaultAside} />}>
      Put under passkeys
    </Opener>
  )
  return (
    <Item
      picture={<Tile icon={isUnder ? 'shield' : 'lock'} />}
      name={name}
      tag={isUnder ? 'needs a passkey' : 'password only'}
      actions={action}
    >
      <p>
        <Foreign text={names} />
      </p>
    </Item>
  )
}

function Lists({ passkeys, accounts, underPasskey, hasVaultAside }: Enrolled) {
  const actions = (
    <>
      <Opener dialog={<CheckSettings />}>Check my settings</Opener>
      <Opener dialog={<AddPasskey enrolled={passkeys.map(({ id }) => id)} />}>Add a passkey</Opener>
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
                <Opener of={name} dialog={<RemovePasskey id={id} name={name} />}>
                  Remove
                </Opener>
              )
            }
          >
            <p>Approves signatures, and any change that could weaken this wallet.</p>
          </Item>
        ))}
      </Group>
      <Group title="What they protect">
        {[...Map.groupBy(accounts, ({ signer }) => signer.secret)].map(([secret, held]) => (
          <SecretItem
            key={secret}
            accounts={held}
            isUnder={held.some(({ address }) => underPasskey.includes(address))}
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
      {(enrolled) => (enrolled.passkeys.length === 0 ? <Offer {...enrolled} /> : <Lists {...enrolled} />)}
    </Loaded>
  )
}
