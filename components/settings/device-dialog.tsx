import { callOwner } from '../../lib/api/owner/client.ts'
import type { Device } from '../../lib/core/action/device.ts'
import { isWatched } from '../../lib/storage/vault.ts'
import { PairDevice } from '../devices/pair-device.tsx'
import { type DeviceAccount, deviceNames } from '../devices/props.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { Dialog } from './dialog.tsx'
import { useOverlay } from './overlay.tsx'

export function ConnectDevice({ kind }: { kind: Device['kind'] }) {
  const { close } = useOverlay()
  async function add(accounts: DeviceAccount[]) {
    const { addresses } = await callOwner('accounts.addDevice', { accounts })
    close(`Added ${addresses.length === 1 ? addresses[0] : `${addresses.length} accounts`}.`)
  }
  return (
    <Dialog title={`Connect a ${deviceNames[kind]}`}>
      <Loaded query={useOwnerQuery('accounts.list', {})}>
        {({ accounts }) => (
          <PairDevice
            kind={kind}
            held={accounts.filter((each) => !isWatched(each)).map(({ address }) => address)}
            onChosen={add}
          />
        )}
      </Loaded>
      <Button onClick={() => close()}>Cancel</Button>
    </Dialog>
  )
}
