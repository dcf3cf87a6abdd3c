import { useMemo, useState } from 'react'
import { Button } from '../../ui/button.tsx'
import { Notice } from '../../ui/notice.tsx'
import { AccountChooser } from '../account-chooser.tsx'
import type { PairingProps } from '../props.ts'
import { type AccountLister, pairingCode, readPairing } from './accounts.ts'
import { Scanner } from './scanner.tsx'

const pageSize = 5
/** The wallet adds no more than this at a time. */
const maxAccounts = 100

/** The scanner that had the focus has gone, so a screen reader is taken to what replaced it. */
const takeFocus = (element: HTMLElement | null) => element?.focus()

function Accounts({ list, ...props }: PairingProps & { list: AccountLister }) {
  const [count, setCount] = useState(pageSize)
  const accounts = useMemo(() => list(count + 1), [list, count])
  const hasMore = accounts.length > count && count < maxAccounts
  return (
    <AccountChooser
      {...props}
      offered={accounts.slice(0, count)}
      {...(hasMore && { onMore: async () => setCount(count + pageSize) })}
    />
  )
}

export function QrPairing(props: PairingProps) {
  const [paired, setPaired] = useState<{ list: AccountLister }>()
  if (!paired) {
    return (
      <div className="stack">
        <p>
          On the device, choose to connect to MetaMask or another Ethereum wallet, and scan the code that it shows. That
          code holds only public keys.
        </p>
        <Scanner wanted={pairingCode} onRead={(resource) => setPaired({ list: readPairing(resource) })} />
      </div>
    )
  }
  return (
    <div className="stack">
      <Notice ref={takeFocus} tabIndex={-1}>
        Compare each address with the one on the device's own screen before you send anything to it.
      </Notice>
      <Accounts {...props} list={paired.list} />
      <Button look="link" onClick={() => setPaired(undefined)}>
        Scan another code
      </Button>
    </div>
  )
}
