import type { Device } from '../../lib/core/action/device.ts'
import type { Row } from '../../lib/core/card/model.ts'
import { Disclosure } from '../ui/disclosure.tsx'
import { mapByIndex } from '../values/map-by-index.tsx'
import { Rows } from '../values/rows.tsx'
import { deviceNames } from './props.ts'
import './devices.css'

/** More would bury the rest of the card. Each is shown again when the device is asked for it. */
const maxUnfolded = 2

/** What the owner can compare with the device's own screen, for each signature that it will be asked for. */
export function DeviceDigests({ kind, steps }: { kind: Device['kind']; steps: Row[][] }) {
  const list = mapByIndex(steps, (rows) => (
    <>
      {steps.length > 1 && (
        <h3>
          Signature {steps.indexOf(rows) + 1} of {steps.length}
        </h3>
      )}
      <Rows rows={rows} />
    </>
  ))
  return (
    <section className="device-digests" aria-label="To compare on your device" data-digests>
      <h2>To compare on your {deviceNames[kind]}</h2>
      {steps.length > maxUnfolded ? (
        <Disclosure summary={`${steps.length} signatures, one after another`}>{list}</Disclosure>
      ) : (
        list
      )}
    </section>
  )
}
