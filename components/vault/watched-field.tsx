import { Field } from '../ui/field.tsx'

export const whatWatchingIs =
  'You see what it holds, and can connect it to sites to inspect their requests. Countersign can sign nothing for it.'

export function WatchedField(props: { value: string; autoFocus?: boolean; onChange(value: string): void }) {
  return (
    <Field
      label="Address or ENS name"
      hint="A name is looked up once. The account keeps that address if the name changes hands."
      {...props}
    />
  )
}
