import type { ComponentChildren, ComponentProps } from 'preact'
import { useEffect, useId, useLayoutEffect, useRef, useState } from 'preact/hooks'
import { Foreign } from '../values/foreign.tsx'
import { Button } from './button.tsx'

type Labelling = { label: string; hint?: ComponentChildren; error?: string | undefined }
type Typed<Tag extends 'input' | 'textarea'> = Labelling &
  Omit<ComponentProps<Tag>, 'onChange' | 'role' | 'list' | 'type'> & {
    value: string
    onChange: (value: string) => void
  }
type Wiring = { id: string; 'aria-describedby': string; 'aria-invalid': boolean }

// Nothing typed into a wallet may reach a spelling service, a translator or the browser's form history.
const unassisted = {
  autocomplete: 'off',
  autoCorrect: 'off',
  autocapitalize: 'off',
  spellcheck: false,
  translate: false,
} as const

function Labelled({ label, hint, error, children }: Labelling & { children: (wiring: Wiring) => ComponentChildren }) {
  const id = useId()
  const field = useRef<HTMLDivElement>(null)
  useEffect(() => {
    if (error) field.current?.closest('form')?.querySelector<HTMLElement>('[aria-invalid="true"]')?.focus()
  }, [error])

  return (
    <div className="field" ref={field}>
      <label htmlFor={id}>{label}</label>
      <div className="field-box">{children({ id, 'aria-describedby': `${id}-help`, 'aria-invalid': !!error })}</div>
      <div id={`${id}-help`} className="field-help">
        {error && (
          <p className="field-error" role="alert">
            <Foreign text={error} />
          </p>
        )}
        {hint && <p>{hint}</p>}
      </div>
    </div>
  )
}

type FieldProps = Typed<'input'> & { type?: 'text' | 'search' | 'password'; suffix?: ComponentChildren }

export function Field({ label, hint, error, onChange, suffix, autoFocus, ...rest }: FieldProps) {
  const input = useRef<HTMLInputElement>(null)
  // The browser heeds the attribute only once in a page's life.
  useLayoutEffect(() => {
    if (autoFocus) input.current?.focus()
  }, [autoFocus])

  return (
    <Labelled label={label} hint={hint} error={error}>
      {(wiring) => (
        <>
          <input
            {...unassisted}
            {...wiring}
            {...(rest as ComponentProps<'input'>)}
            ref={input}
            onInput={(event) => onChange(event.currentTarget.value)}
          />
          {suffix && <span className="field-suffix">{suffix}</span>}
        </>
      )}
    </Labelled>
  )
}

export function PasswordField(props: Typed<'input'>) {
  const [shown, setShown] = useState(false)
  const toggle = (
    <Button look="link" onClick={() => setShown(!shown)}>
      {shown ? 'Hide' : 'Show'}
    </Button>
  )
  return <Field {...props} type={shown ? 'text' : 'password'} suffix={toggle} />
}

export function TextArea({ label, hint, error, onChange, ...rest }: Typed<'textarea'>) {
  return (
    <Labelled label={label} hint={hint} error={error}>
      {(wiring) => (
        <textarea {...unassisted} {...wiring} {...rest} onInput={(event) => onChange(event.currentTarget.value)} />
      )}
    </Labelled>
  )
}

export function Select({ label, hint, error, ...rest }: Labelling & ComponentProps<'select'>) {
  return (
    <Labelled label={label} hint={hint} error={error}>
      {(wiring) => <select {...wiring} {...rest} />}
    </Labelled>
  )
}

/** Fields with errors are checked by the page or the worker, never by the browser's own bubbles. */
export function Form({ onSubmit, children }: { onSubmit: () => void; children: ComponentChildren }) {
  return (
    <form
      className="stack"
      noValidate
      onSubmit={(event) => {
        event.preventDefault()
        onSubmit()
      }}
    >
      {children}
    </form>
  )
}
