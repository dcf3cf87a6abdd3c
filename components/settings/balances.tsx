import type { ReactNode } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import { useAction } from '../hooks/use-action.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import type { IconName } from '../ui/icon.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { Group, Item, Section, Tile } from './section.tsx'

type SwitchProps = {
  name: string
  icon: IconName
  message: 'prices.set' | 'overview.setAllChains'
  isOn: boolean
  children: ReactNode
}

function Switch({ name, icon, message, isOn, children }: SwitchProps) {
  const { run, busy, error } = useAction()
  const label = isOn ? 'Turn off' : 'Turn on'
  const toggle = (
    <Button busy={busy} aria-label={`${label}: ${name}`} onClick={() => run(() => callOwner(message, { isOn: !isOn }))}>
      {label}
    </Button>
  )
  return (
    <Item picture={<Tile icon={icon} />} name={name} tag={isOn ? 'On' : 'Off'} actions={toggle}>
      <p>{children}</p>
      <ErrorNotice error={error} />
    </Item>
  )
}

export const Balances = () => (
  <Section
    title="Balances"
    lead="Balances and prices are read from the chains, through your own RPCs and no other server."
  >
    <Loaded query={useOwnerQuery('overview.settings', {})}>
      {({ prices, allChains }) => (
        <Group>
          <Switch name="Dollar values" icon="dollar" message="prices.set" isOn={prices}>
            They come from Chainlink's feeds, and no check or limit depends on them. While they are off, no feed is
            read, and no card warns of a swap that loses value by those feeds.
          </Switch>
          <Switch name="All chains in the popup" icon="layers" message="overview.setAllChains" isOn={allChains}>
            Opening the popup tells the RPCs of every chain the address of the account that it shows. While this is off,
            it asks only those of the selected chain.
          </Switch>
        </Group>
      )}
    </Loaded>
  </Section>
)
