import type { Chain } from '../../lib/chain/rpc/chain.ts'
import type { Capability, RpcCapabilities } from '../../lib/chain/simulate/capabilities.ts'
import { ownWitnessName } from '../../lib/chain/simulate/witness.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { Icon } from '../ui/icon.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { Notice } from '../ui/notice.tsx'
import { mapByIndex } from '../values/map-by-index.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { Dialog } from './dialog.tsx'
import { useOverlay } from './overlay.tsx'
import './capabilities.css'

function Witness({ name, fault, abilities }: RpcCapabilities) {
  return (
    <section className="witness" aria-label={name}>
      <h3>
        <UntrustedText text={name} />
      </h3>
      {fault ? (
        <Notice tone="danger">
          <UntrustedText text={fault} />
        </Notice>
      ) : (
        <ul>
          {mapByIndex(abilities, ({ label, works, note }: Capability) => (
            <li data-works={works}>
              <Icon name={works ? 'check' : 'block'} />
              <span>
                {label}: <strong>{works ? 'yes' : 'no'}</strong>
                {note && (
                  <small>
                    <UntrustedText text={note} />
                  </small>
                )}
              </span>
            </li>
          ))}
        </ul>
      )}
    </section>
  )
}

export function CheckRpcs({ chain: { id, name } }: { chain: Chain }) {
  const { close } = useOverlay()
  return (
    <Dialog title={`Witnesses on ${name}`} lead="What each RPC could do when it was asked just now.">
      <Loaded query={useOwnerQuery('chains.probe', { id })}>
        {({ rpcs, ownEvm }) =>
          mapByIndex([...rpcs, { name: ownWitnessName, abilities: [ownEvm] }], (one) => <Witness {...one} />)
        }
      </Loaded>
      <Button onClick={() => close()}>Close</Button>
    </Dialog>
  )
}
