import { useState } from 'react'
import type { Chain } from '../../lib/chain/rpc/chain.ts'
import { parseAmount } from '../../lib/core/action/user-input.ts'
import { effectiveRules, feeCapOn } from '../../lib/core/policy/comparison.ts'
import { inheritedRules, withList, withRule } from '../../lib/core/policy/edits.ts'
import { showAmount } from '../../lib/core/policy/wording.ts'
import { ChainSelect, nameOfChain } from '../settings/chain-select.tsx'
import { DialogButton, Group, RowButton } from '../settings/section.tsx'
import { Field } from '../ui/field.tsx'
import type { Editing } from './draft.tsx'
import { amountAsInput, EditDialog, FollowGeneral, fallbackNote, RuleRow } from './rule-controls.tsx'

const currencyOf = (chains: Chain[], id: number) =>
  chains.find((chain) => chain.id === id)?.currency ?? { symbol: 'base units', decimals: 0 }

/** Edits the fee cap of the chain `first`. If `choices` is given, it adds a cap for one of those chains instead. */
function FeeDialog({ first, choices, policy, audience, chains, edit }: Editing & { first: number; choices?: Chain[] }) {
  const caps = effectiveRules(policy, audience).max_fee
  const [chainId, setChainId] = useState(first)
  const { symbol, decimals } = currencyOf(chains, chainId)
  const [text, setText] = useState(amountAsInput(feeCapOn(caps, first), decimals))

  function apply() {
    const cap = { chain_id: chainId, amount: String(parseAmount(text, decimals)) }
    const changed = choices ? [...caps, cap] : caps.map((other) => (other.chain_id === chainId ? cap : other))
    edit(withList(policy, audience, 'max_fee', changed))
  }

  return (
    <EditDialog
      title={choices ? 'Add a fee cap' : `Cap fees on ${nameOfChain(chains, chainId)}`}
      lead="A request is refused if its fees, all steps together, could come to more."
      onApply={apply}
    >
      {choices && <ChainSelect chains={choices} value={chainId} onChange={setChainId} />}
      <Field label="Highest fee" inputMode="decimal" suffix={symbol} value={text} onChange={setText} />
    </EditDialog>
  )
}

export function Fees({ selected, ...editing }: Editing & { selected: number }) {
  const { policy, audience, chains, edit } = editing
  const caps = effectiveRules(policy, audience).max_fee
  const note = fallbackNote(editing, 'max_fee')
  const uncapped = chains.filter(({ id }) => feeCapOn(caps, id) === undefined)
  const first = uncapped.find(({ id }) => id === selected) ?? uncapped[0]

  function remove(index: number) {
    const left = caps.toSpliced(index, 1)
    const isDefault = left.length + inheritedRules(policy, audience).max_fee.length === 0
    edit(withRule(policy, audience, 'max_fee', isDefault ? undefined : left))
  }

  const actions = (
    <>
      <FollowGeneral {...editing} rule="max_fee">
        Follow the general caps
      </FollowGeneral>
      {first && (
        <DialogButton dialog={<FeeDialog {...editing} first={first.id} choices={uncapped} />}>
          Add a fee cap
        </DialogButton>
      )}
    </>
  )
  return (
    <Group title="Fee caps" actions={actions}>
      {caps.map(({ chain_id, amount }, index) => {
        const name = `Fees on ${nameOfChain(chains, chain_id)}`
        const buttons = (
          <>
            <DialogButton of={name} dialog={<FeeDialog {...editing} first={chain_id} />}>
              Change
            </DialogButton>
            <RowButton of={name} onClick={() => remove(index)}>
              Remove
            </RowButton>
          </>
        )
        return (
          <RuleRow
            key={chain_id}
            name={name}
            value={showAmount(amount, currencyOf(chains, chain_id))}
            note={note}
            actions={buttons}
          >
            The most that one request may cost.
          </RuleRow>
        )
      })}
      {first && (
        <RuleRow name={caps.length > 0 ? 'Any other chain' : 'Any chain'} value="No cap" note={note}>
          Each card shows the most that its fees can come to.
        </RuleRow>
      )}
    </Group>
  )
}
