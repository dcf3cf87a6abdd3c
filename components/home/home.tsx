import type { Address } from 'viem'
import { callOwner } from '../../lib/owner/client.ts'
import { useAction } from '../hooks/use-action.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { CopyButton } from '../ui/copy-button.tsx'
import { Select } from '../ui/field.tsx'
import { Heading } from '../ui/heading.tsx'
import { Icon } from '../ui/icon.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { Foreign } from '../values/foreign.tsx'
import { HexView, Identicon } from '../values/value.tsx'

const autoLockChoices = [1, 5, 15, 30, 60, 240]

function duration(minutes: number) {
  const [count, unit] = minutes % 60 === 0 ? [minutes / 60, 'hour'] : [minutes, 'minute']
  return new Intl.NumberFormat('en', { style: 'unit', unit, unitDisplay: 'long' }).format(count)
}

function AutoLock({ minutes }: { minutes: number }) {
  const { run, error } = useAction()
  const choices = [...new Set([...autoLockChoices, minutes])].sort((a, b) => a - b)
  return (
    <Select
      label="Lock automatically after"
      value={minutes}
      error={error}
      onChange={({ target }) => run(() => callOwner('settings.setAutoLock', { minutes: Number(target.value) }))}
    >
      {choices.map((choice) => (
        <option key={choice} value={choice}>
          {duration(choice)}
        </option>
      ))}
    </Select>
  )
}

function Account({ address, name }: { address: Address; name: string }) {
  return (
    <div className="account">
      <Identicon address={address} />
      <Heading>
        <Foreign text={name} />
      </Heading>
      <HexView hex={address} />
      <CopyButton text={address}>Copy address</CopyButton>
    </div>
  )
}

export function Home() {
  const accounts = useOwnerQuery('accounts.list', {})
  const settings = useOwnerQuery('settings.get', {})
  const locking = useAction()
  return (
    <div className="stack home" data-screen="home">
      <Loaded query={accounts}>
        {(list) =>
          list.accounts
            .filter(({ address }) => address === list.selected)
            .map(({ address, name }) => <Account key={address} address={address} name={name} />)
        }
      </Loaded>
      <p className="home-next">
        To use this account, open a site and choose Countersign as your wallet. Nothing is signed until you have read it
        and approved.
      </p>
      <Loaded query={settings}>{({ autoLockMinutes }) => <AutoLock minutes={autoLockMinutes} />}</Loaded>
      <ErrorNotice error={locking.error} />
      <Button onClick={() => locking.run(() => callOwner('vault.lock', {}))}>
        <Icon name="lock" />
        Lock now
      </Button>
    </div>
  )
}
