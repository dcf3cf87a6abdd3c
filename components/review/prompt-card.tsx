import { useState } from 'react'
import type { Address } from 'viem'
import type { OfferedAccount } from '../../lib/api/owner/agent-offer.ts'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { Prompt, QueueView } from '../../lib/api/owner/screen.ts'
import { AccountView } from '../devices/account-view.tsx'
import { useAction } from '../hooks/use-action.ts'
import { Heading } from '../ui/heading.tsx'
import { Rows, Warnings } from '../values/rows.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { ConfirmButton, Decision } from './decision.tsx'
import { Frame } from './frame.tsx'
import { QueuePager } from './pager.tsx'

type ChooserProps = {
  accounts: OfferedAccount[]
  chosen: Address[]
  onChange: (chosen: Address[]) => void
}

function AccountChooser({ accounts, chosen, onChange }: ChooserProps) {
  return (
    <fieldset className="account-chooser">
      <legend>Accounts that it may see</legend>
      {accounts.map(({ address, name, kind }) => (
        <label key={address}>
          <input
            type="checkbox"
            data-account={address}
            checked={chosen.includes(address)}
            onChange={(event) =>
              onChange(event.currentTarget.checked ? [...chosen, address] : chosen.filter((other) => other !== address))
            }
          />
          <AccountView address={address} name={name} kind={kind} />
        </label>
      ))}
    </fieldset>
  )
}

export function PromptCard({ view, prompt }: { view: QueueView; prompt: Prompt }) {
  const { id } = view
  const isConnect = prompt.kind === 'connect'
  const [chosen, setChosen] = useState(isConnect ? prompt.suggested : [])
  const accepting = useAction()
  const noneChosen = isConnect && chosen.length === 0
  const watches = isConnect && prompt.accounts.some(({ address, kind }) => kind === 'watch' && chosen.includes(address))
  const watchHint = watches ? 'Nothing can be signed for a watch-only account.' : undefined

  return (
    <Frame
      data-card={prompt.kind}
      data-id={id}
      requester={view.requester}
      pager={<QueuePager view={view} />}
      footer={
        <Decision id={id} error={accepting.error} hint={noneChosen ? 'Choose at least one account.' : watchHint}>
          <ConfirmButton
            subject={prompt}
            action={accepting}
            confirm={() => callOwner('prompt.accept', isConnect ? { id, accounts: chosen } : { id })}
            disabled={noneChosen}
          >
            {prompt.confirm}
          </ConfirmButton>
        </Decision>
      }
    >
      <Warnings warnings={prompt.warnings} />
      <Heading>
        <UntrustedText text={prompt.title} />
      </Heading>
      <p className="lead">
        <UntrustedText text={prompt.text} />
      </p>
      <Rows rows={prompt.rows} />
      {isConnect && <AccountChooser accounts={prompt.accounts} chosen={chosen} onChange={setChosen} />}
    </Frame>
  )
}
