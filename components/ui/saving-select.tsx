import { type ReactNode, useRef, useState } from 'react'
import { useAction } from '../hooks/use-action.ts'
import { Select } from './field.tsx'

type Props = { label: string; value: number; save: (value: number) => Promise<unknown>; children: ReactNode }

/** A select that saves on change. Arrow keys can change it faster than it saves, so the latest value is saved last. */
export function SavingSelect({ value, save, ...select }: Props) {
  const { run, busy, error } = useAction()
  const [chosen, setChosen] = useState(value)
  const unsaved = useRef<number | undefined>(undefined)

  async function saveLatest() {
    while (unsaved.current !== undefined) {
      const latest = unsaved.current
      unsaved.current = undefined
      await save(latest)
    }
  }

  function choose(choice: number) {
    unsaved.current = choice
    setChosen(choice)
    run(saveLatest)
  }

  return (
    <Select
      {...select}
      value={busy ? chosen : value}
      error={error}
      onChange={({ currentTarget }) => choose(Number(currentTarget.value))}
    />
  )
}
