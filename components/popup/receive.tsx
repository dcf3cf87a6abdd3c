import { encode } from 'uqr'
import { CopyButton } from '../ui/copy-button.tsx'
import { Foreign } from '../values/foreign.tsx'
import { HexView } from '../values/value.tsx'
import { Page } from './parts.tsx'
import type { ScreenProps } from './selection.ts'

/** Dark on white with the standard's four-module margin in either theme: not every scanner reads an inverted code. */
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
    <Page name="receive" title="Receive" aside={<Foreign text={chain.name} />} onBack={onBack}>
      <div className="panel receive">
        <QrCode text={account.address} />
        <h2>
          <Foreign text={account.name} />
        </h2>
        <HexView hex={account.address} />
        <CopyButton text={account.address}>Copy address</CopyButton>
      </div>
      <p className="footnote">
        This address is the same on every chain of this wallet. The code does not name a chain, so tell the sender which
        one to use.
      </p>
    </Page>
  )
}
