import { type ReactNode, useState } from 'react'
import { useAction } from '../hooks/use-action.ts'
import { Button } from '../ui/button.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { ValueView } from '../values/value.tsx'
import type { DeviceAccount, PairingProps } from './props.ts'
import './devices.css'

type AccountChooserProps = PairingProps & {
  offered: DeviceAccount[]
  /** Absent if the device offers no more accounts. */
  onMore?: () => Promise<unknown>
  /** Drawn at the end of an account's row. */
  control?: (account: DeviceAccount) => ReactNode
}

/** Lists a device's accounts to tick. The first that the wallet lacks is ticked until the owner chooses. */
export function AccountChooser({ offered, held, onChosen, onMore, control }: AccountChooserProps) {
  const [ticked, setTicked] = useState<string[]>()
  const adding = useAction()
  const extending = useAction()
  const free = offered.filter(({ address }) => !held.includes(address))
  const chosen = ticked ? free.filter(({ address }) => ticked.includes(address)) : free.slice(0, 1)
  const toggle = (account: DeviceAccount) =>
    setTicked(free.filter((each) => chosen.includes(each) !== (each === account)).map(({ address }) => address))

  return (
    <div className="device-chooser">
      <ul aria-label="The device's accounts">
        {offered.map((account) => {
          const { address, signer } = account
          const isHeld = held.includes(address)
          return (
            <li key={address}>
              <label>
                <input
                  type="checkbox"
                  checked={isHeld || chosen.includes(account)}
                  disabled={isHeld}
                  onChange={() => toggle(account)}
                />
                <span>
                  <ValueView value={{ type: 'address', address }} />
                  <span className="device-path">
                    {signer.path}
                    {isHeld && ' · already added'}
                  </span>
                </span>
              </label>
              {control?.(account)}
            </li>
          )
        })}
      </ul>
      {free.length === 0 && <p className="muted">This wallet already has every account listed.</p>}
      <ErrorNotice error={adding.error ?? extending.error} />
      <div className="button-row">
        {onMore && (
          <Button busy={extending.busy} onClick={() => extending.run(onMore)}>
            Show more
          </Button>
        )}
        <Button
          look="primary"
          busy={adding.busy}
          disabled={chosen.length === 0}
          onClick={() => adding.run(() => onChosen(chosen))}
        >
          {chosen.length > 1 ? `Add ${chosen.length} accounts` : 'Add account'}
        </Button>
      </div>
    </div>
  )
}
