import { useState } from 'preact/hooks'
import { Section } from '../settings/section.tsx'
import { ExportButtons, Fingerprint } from './exporting.tsx'
import { Timeline } from './timeline.tsx'
import { type Browsing, TopicList } from './topic-list.tsx'
import './journal.css'

export function Journal() {
  // Kept here, so that leaving a timeline returns to the same search and page.
  const [browsing, setBrowsing] = useState<Browsing>({ search: '', pages: [] })
  const [opened, setOpened] = useState<string | number>()
  if (opened !== undefined) return <Timeline key={opened} of={opened} onOpen={setOpened} />
  return (
    <Section
      title="Journal"
      lead="Every request, what was checked and decided, and how it ended."
      actions={<ExportButtons />}
    >
      <TopicList browsing={browsing} onBrowse={setBrowsing} onOpen={setOpened} />
      <Fingerprint />
    </Section>
  )
}
