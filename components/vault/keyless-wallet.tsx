import { useState } from 'react'
import type { Device } from '../../lib/core/action/device.ts'
import { PairDevice } from '../devices/pair-device.tsx'
import { type DeviceAccount, deviceNames } from '../devices/props.ts'
import { NewVaultForm } from './new-vault-form.tsx'
import { Step } from './step.tsx'
import { WatchedField, whatWatchingIs } from './watched-field.tsx'

// Setting up a wallet that stores no phrase and no key.

type KeylessWalletProps = { onCreated: () => void; onBack: () => void }

export function DeviceWallet({ kind, onCreated, onBack }: KeylessWalletProps & { kind: Device['kind'] }) {
  const [device, setDevice] = useState<DeviceAccount[]>()
  const name = deviceNames[kind]
  if (!device) {
    return (
      <Step
        name="pair"
        progress="Step 1 of 2"
        title={`Connect a ${name}`}
        lead="Its keys stay on it. Never type its recovery phrase into a computer."
        onBack={onBack}
      >
        <PairDevice kind={kind} held={[]} onChosen={async (accounts) => setDevice(accounts)} />
      </Step>
    )
  }
  return (
    <Step
      name="password"
      progress="Step 2 of 2"
      title="Choose a password"
      lead={`It locks Countersign and encrypts its backups. Nobody can reset it for you. Your keys stay on your ${name}.`}
      onBack={() => setDevice(undefined)}
    >
      <NewVaultForm readFirst={async () => ({ device })} submit="Create wallet" onCreated={onCreated} />
    </Step>
  )
}

export function WatchingWallet({ onCreated, onBack }: KeylessWalletProps) {
  const [watch, setWatch] = useState('')
  return (
    <Step name="watch" title="Watch an address" lead={whatWatchingIs} onBack={onBack}>
      <NewVaultForm readFirst={async () => ({ watch })} submit="Create wallet" onCreated={onCreated}>
        <WatchedField autoFocus value={watch} onChange={setWatch} />
      </NewVaultForm>
    </Step>
  )
}
