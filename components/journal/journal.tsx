import { useState } from 'react'
import { useHash } from '../hooks/use-hash.ts'
import { Group, Section } from '../settings/section.tsx'
import { Archive } from './archive.tsx'
import { ExportButtons, Fingerprint } from './export.tsx'
import { GroupList, type ListPosition } from './group-list.tsx'
import { Timeline } from './timeline.tsx'
import './journal.css'

/** A timeline has an address of its own, so that the browser's Back button returns to the list. */
function open(of?: string | number) {
  location.hash = of === undefined ? '#journal' : `#journal/${of}`
}

export function Journal() {
  // Kept here, so that leaving a timeline returns to the same search and page.
  const [position, setPosition] = useState<ListPosition>({ search: '', pages: [] })
  const { item } = useHash()
  if (item) return <Timeline key={item} of={/^\d+$/.test(item) ? Number(item) : item} onOpen={open} />
  return (
    <Section
      title="Journal"
      lead="Every request, what was checked and decided, and how it ended."
      actions={<ExportButtons />}
    >
      <GroupList position={position} onNavigate={setPosition} onOpen={open} />
      <Group>
        <Fingerprint />
        <Archive />
      </Group>
    </Section>
  )
}
