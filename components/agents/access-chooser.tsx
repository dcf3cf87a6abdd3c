import type { ReactNode } from 'react'
import type { Choice, Offer } from '../../lib/api/owner/agent-offer.ts'
import { AccountView } from '../devices/account-view.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import './access-chooser.css'

type CheckboxGroupProps<Value> = {
  legend: string
  hint?: string
  look: 'rows' | 'chips'
  /** The first option that was ticked is the default, which is used when a request does not name one. */
  hasDefault?: true
  options: { value: Value; label: ReactNode }[]
  chosen: Value[]
  onChange: (chosen: Value[]) => void
}

function CheckboxGroup<Value extends string | number>(props: CheckboxGroupProps<Value>) {
  const { legend, hint, look, hasDefault, options, chosen, onChange } = props
  if (options.length === 0) return null
  return (
    <fieldset className={`checkboxes checkboxes-${look}`}>
      <legend>{legend}</legend>
      {hint && <p className="muted">{hint}</p>}
      {options.map(({ value, label }) => (
        <label key={value}>
          <input
            type="checkbox"
            checked={chosen.includes(value)}
            onChange={({ currentTarget: target }) =>
              onChange(target.checked ? [...chosen, value] : chosen.filter((other) => other !== value))
            }
          />
          <span>{label}</span>
          {hasDefault && chosen.length > 1 && chosen[0] === value && <small className="muted">default</small>}
        </label>
      ))}
    </fieldset>
  )
}

export function missingChoiceHint({ accounts, chainIds }: Choice): string | undefined {
  if (accounts.length === 0) return 'Choose at least one account.'
  return chainIds.length === 0 ? 'Choose at least one chain.' : undefined
}

type ChooserProps = { offer: Offer; choice: Choice; onChange: (choice: Choice) => void }

export function AccessChooser({ offer, choice, onChange }: ChooserProps) {
  const hasWatched = offer.accounts.some(({ kind }) => kind === 'watch')
  const onChosenChains = offer.protocols.filter(({ chain_id }) => choice.chainIds.includes(chain_id))
  return (
    <>
      <CheckboxGroup
        legend="Accounts that it may use"
        hint={hasWatched ? 'It can propose for a watch-only account, but you can approve nothing.' : undefined}
        look="rows"
        hasDefault
        options={offer.accounts.map((account) => ({ value: account.address, label: <AccountView {...account} /> }))}
        chosen={choice.accounts}
        onChange={(accounts) => onChange({ ...choice, accounts })}
      />
      <CheckboxGroup
        legend="Chains"
        hasDefault
        look="chips"
        options={offer.chains.map(({ id, name }) => ({ value: id, label: <UntrustedText text={name} /> }))}
        chosen={choice.chainIds}
        onChange={(chainIds) => onChange({ ...choice, chainIds })}
      />
      <CheckboxGroup
        legend="Add to the address book"
        hint="An agent reads your book. To swap, it needs a router there."
        look="chips"
        options={[...new Set(onChosenChains.map(({ name }) => name))]
          .sort()
          .map((name) => ({ value: name, label: name }))}
        chosen={choice.protocols}
        onChange={(protocols) => onChange({ ...choice, protocols })}
      />
    </>
  )
}
