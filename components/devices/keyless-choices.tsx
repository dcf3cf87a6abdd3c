import { useId } from 'react'
import type { KeylessAccount } from '../../lib/storage/vault.ts'
import { Icon } from '../ui/icon.tsx'
import { deviceNames } from './props.ts'
import './devices.css'

export type KeylessKind = KeylessAccount['signer']['kind']

const choices = [
  { kind: 'ledger', icon: 'usb', name: deviceNames.ledger, hint: 'Signs over USB' },
  { kind: 'qr', icon: 'qr', name: deviceNames.qr, hint: 'Such as Keystone' },
  { kind: 'watch', icon: 'eye', name: 'Watch an address', hint: 'Signs nothing' },
] as const

type KeylessChoicesProps = { title: string; opensDialog?: boolean; onChoose(kind: KeylessKind): void }

/** The ways to add an account whose key stays outside the wallet. */
export function KeylessChoices({ title, opensDialog, onChoose }: KeylessChoicesProps) {
  const id = useId()
  return (
    <div className="keyless-choices">
      <h2>{title}</h2>
      {choices.map(({ kind, icon, name, hint }) => (
        <button
          key={kind}
          type="button"
          aria-labelledby={`${id}-${kind}`}
          aria-describedby={`${id}-${kind}-hint`}
          aria-haspopup={opensDialog && 'dialog'}
          onClick={() => onChoose(kind)}
        >
          <Icon name={icon} />
          <strong id={`${id}-${kind}`}>{name}</strong>
          <span id={`${id}-${kind}-hint`}>{hint}</span>
        </button>
      ))}
    </div>
  )
}
