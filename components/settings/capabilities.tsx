import type { Chain } from '../../lib/chain/chain.ts'
import type { Ability, Capabilities } from '../../lib/simulate/capabilities.ts'
import { ownWitnessName } from '../../lib/simulate/witness.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { Icon } from '../ui/icon.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { Notice } from '../ui/notice.tsx'
import { each } from '../values/each.tsx'
import { Foreign } from '../values/foreign.tsx'
import { Dialog } from './dialog.tsx'
import { useOverlay } from './overlay.tsx'
import './capabilities.css'

function Witness({ name, fault, abilities }: Capabilities) {
  return (
    <section className="witness" aria-label={name}>
      <h3>
        <Foreign text={name} />
      </h3>
      {fault ? (
        <Notice tone="danger">
          <Foreign text={fault} />
        </Notice>
      ) : (
        <ul>
          {each(abilities, ({ label, works, note }: Ability) => (
            <li data-works={works}>
              <Icon name={works ? 'check' : 'block'} />
              <span>
                {label}: <strong>{works ? 'yes' : 'no'}</strong>
                {note && (
                  <small>
                    <Foreign text={note} />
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
          each([...rpcs, { name: ownWitnessName, abilities: [ownEvm] }], (one) => <Witness {...one} />)
        }
      </Loaded>
      <Button onClick={() => close()}>Close</Button>
    </Dialog>
  )
}
