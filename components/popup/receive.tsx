import { encode } from 'uqr'
import { isWatched } from '../../lib/storage/vault.ts'
import { CopyButton } from '../ui/copy-button.tsx'
import { Notice } from '../ui/notice.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { HexView } from '../values/value.tsx'
import { Page } from './layout.tsx'
import type { ScreenProps } from './selection.ts'

/** The code is dark on white in both themes, because some scanners cannot read an inverted one. */
function QrCode({ text }: { text: string }) {
  const { size, data } = encode(text, { ecc: 'M', border: 4 })
  const modules = data.flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : '')))
  return (
    <svg className="qr" viewBox={`0 0 ${size} ${size}`} role="img" aria-label="QR code of the address">
      <path d={modules.join('')} />
    </svg>
  )
}

export function Receive({ selection: { account, chain }, onBack }: ScreenProps) {
  return (
    <Page name="receive" title="Receive" aside={<UntrustedText text={chain.name} />} onBack={onBack}>
      {isWatched(account) && (
        <Notice tone="caution">
          This wallet has no key for this address. Only whoever holds the key can spend what is sent to it.
        </Notice>
      )}
      <div className="panel receive">
        <QrCode text={account.address} />
        <h2>
          <UntrustedText text={account.name} />
        </h2>
        <HexView hex={account.address} />
        <CopyButton text={account.address}>Copy address</CopyButton>
      </div>
      <p className="footnote">
        {!isWatched(account) && 'This address is the same on every chain of this wallet. '}The code does not name a
        chain, so tell the sender which one to use.
      </p>
    </Page>
  )
}
