import type { SignerKind } from '../../lib/core/action/device.ts'
import { Icon } from '../ui/icon.tsx'
import { deviceNames } from './props.ts'
import './devices.css'

const tags = {
  ledger: { icon: 'usb', text: deviceNames.ledger },
  qr: { icon: 'qr', text: deviceNames.qr },
  watch: { icon: 'eye', text: 'Watch-only' },
} as const

/** Marks an account whose key is not in the wallet. A name could say anything, so this is drawn apart from it. */
export function KindTag({ kind }: { kind: SignerKind }) {
  if (kind === 'phrase' || kind === 'key') return null
  return (
    <span className="kind-tag" data-kind={kind}>
      <Icon name={tags[kind].icon} />
      {tags[kind].text}
    </span>
  )
}
