import type { ReactNode } from 'react'
import { Icon } from './icon.tsx'

export function Disclosure({ summary, children }: { summary: string; children: ReactNode }) {
  return (
    <details className="disclosure">
      <summary>
        <Icon name="right" />
        {summary}
      </summary>
      {children}
    </details>
  )
}
