import { useState } from 'preact/hooks'
import { parseAmount } from '../../lib/action/typed.ts'
import type { Chain } from '../../lib/chain/chain.ts'
import { effectiveRules, feeCapOn } from '../../lib/policy/comparison.ts'
import { inheritedRules, withList, withRule } from '../../lib/policy/edits.ts'
import { showAmount } from '../../lib/policy/wording.ts'
import { ChainSelect, nameOfChain } from '../settings/chain-select.tsx'
import { Group, Opener, RowButton } from '../settings/section.tsx'
import { Field } from '../ui/field.tsx'
import type { Editing } from './draft.ts'
import { EditDialog, FollowGeneral, fallbackNote, RuleRow, typeAmount } from './parts.tsx'

const currencyOf = (chains: Chain[], id: number) =>
  chains.find((chain) => chain.id === id)?.currency ?? { symbol: 'base units', decimals: 0 }

/** With `choices`, it adds a cap on one of those chains. */
function FeeDialog({ first, choices, policy, audience, chains, edit }: Editing & { first: number; choices?: Chain[] }) {
  const caps = effectiveRules(policy, audience).max_fee
  const [chainId, setChainId] = useState(first)
  const { symbol, decimals } = currencyOf(chains, chainId)
  const [text, setText] = useState(typeAmount(feeCapOn(caps, first), decimals))

  function apply() {
    const cap = { chain_id: chainId, amount: String(parseAmount(text, decimals)) }
    const changed = choices ? [...caps, cap] : caps.map((each) => (each.chain_id === chainId ? cap : each))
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
      {first && <Opener dialog={<FeeDialog {...editing} first={first.id} choices={uncapped} />}>Add a fee cap</Opener>}
    </>
  )
  return (
    <Group title="Fee caps" actions={actions}>
      {caps.map(({ chain_id, amount }, index) => {
        const name = `Fees on ${nameOfChain(chains, chain_id)}`
        const buttons = (
          <>
            <Opener of={name} dialog={<FeeDialog {...editing} first={chain_id} />}>
              Change
            </Opener>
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
