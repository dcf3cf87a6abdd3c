import type { Device } from '../../lib/core/action/device.ts'
import type { Row } from '../../lib/core/card/model.ts'
import { mapByIndex } from '../values/map-by-index.tsx'
import { Rows } from '../values/rows.tsx'
import { deviceNames } from './props.ts'
import './devices.css'

/** What the owner can compare with the device's own screen, for each signature that it will be asked for. */
export function DeviceDigests({ kind, steps }: { kind: Device['kind']; steps: Row[][] }) {
  return (
    <section className="device-digests" aria-label="To compare on your device" data-digests>
      <h2>To compare on your {deviceNames[kind]}</h2>
      {mapByIndex(steps, (rows) => (
        <>
          {steps.length > 1 && (
            <h3>
              Signature {steps.indexOf(rows) + 1} of {steps.length}
            </h3>
          )}
          <Rows rows={rows} />
        </>
      ))}
    </section>
  )
}
