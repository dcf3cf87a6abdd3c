import { callOwner } from '../../lib/api/owner/client.ts'
import { Approvers } from '../approvers/approvers.tsx'
import { useAction } from '../hooks/use-action.ts'
import { useHash } from '../hooks/use-hash.ts'
import { Journal } from '../journal/journal.tsx'
import { Button } from '../ui/button.tsx'
import { ErrorBoundary } from '../ui/error-boundary.tsx'
import { Icon } from '../ui/icon.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { Accounts } from './accounts.tsx'
import { Agents } from './agents.tsx'
import { Backup } from './backup.tsx'
import { Balances } from './balances.tsx'
import { Book } from './book.tsx'
import { Chains } from './chains.tsx'
import { Contracts } from './contracts.tsx'
import { Guard } from './guard.tsx'
import { OverlayHost } from './overlay.tsx'
import { Payments } from './payments.tsx'
import { Policy } from './policy.tsx'
import { Security } from './security.tsx'
import { Sites } from './sites.tsx'

const sections = [
  { hash: '#accounts', name: 'Accounts', icon: 'person', View: Accounts },
  { hash: '#chains', name: 'Chains', icon: 'layers', View: Chains },
  { hash: '#balances', name: 'Balances', icon: 'dollar', View: Balances },
  { hash: '#sites', name: 'Connected sites', icon: 'globe', View: Sites },
  { hash: '#agents', name: 'Agents', icon: 'plug', View: Agents },
  { hash: '#book', name: 'Address book', icon: 'book', View: Book },
  { hash: '#contracts', name: 'Contracts', icon: 'terminal', View: Contracts },
  { hash: '#policy', name: 'Policy', icon: 'shield', View: Policy },
  { hash: '#guard', name: 'Guard', icon: 'guard', View: Guard },
  { hash: '#approvers', name: 'Approvers', icon: 'check', View: Approvers },
  { hash: '#payments', name: 'Payments', icon: 'out', View: Payments },
  { hash: '#journal', name: 'Journal', icon: 'clock', View: Journal },
  { hash: '#security', name: 'Security', icon: 'grant', View: Security },
  { hash: '#backup', name: 'Backup', icon: 'archive', View: Backup },
] as const

export function Settings() {
  const { section: hash } = useHash()
  const current = sections.find((section) => section.hash === hash) ?? sections[0]
  const locking = useAction()
  return (
    <div className="settings" data-screen="settings">
      <nav aria-label="Settings">
        {sections.map((section) => (
          <a key={section.hash} href={section.hash} aria-current={section === current ? 'page' : undefined}>
            <Icon name={section.icon} />
            {section.name}
          </a>
        ))}
        <Button onClick={() => locking.run(() => callOwner('vault.lock', {}))}>
          <Icon name="lock" />
          Lock now
        </Button>
        <ErrorNotice error={locking.error} />
      </nav>
      <OverlayHost key={current.hash}>
        <ErrorBoundary fallback={<ErrorNotice error="Countersign could not draw this section." />}>
          <current.View />
        </ErrorBoundary>
      </OverlayHost>
    </div>
  )
}
