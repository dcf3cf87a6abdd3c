import { type ComponentProps, type ReactNode, useEffect, useId, useLayoutEffect, useRef, useState } from 'react'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { Button } from './button.tsx'

type LabelProps = { label: string; hint?: ReactNode; error?: string | undefined }
type TextProps<Tag extends 'input' | 'textarea'> = LabelProps &
  Omit<ComponentProps<Tag>, 'onChange' | 'type' | 'ref'> & {
    value: string
    onChange: (value: string) => void
  }
type ControlAttributes = { id: string; 'aria-describedby': string; 'aria-invalid': boolean }

// Nothing typed into a wallet may reach a spelling service, a translator or the browser's form history.
const noTypingAids = {
  autoComplete: 'off',
  autoCorrect: 'off',
  autoCapitalize: 'off',
  spellCheck: false,
  translate: 'no',
} as const

function FieldFrame({
  label,
  hint,
  error,
  children,
}: LabelProps & { children: (attributes: ControlAttributes) => ReactNode }) {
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
            <UntrustedText text={error} />
          </p>
        )}
        {hint && <p>{hint}</p>}
      </div>
    </div>
  )
}

/**
 * Keeps a field's text equal to `value`. React's `value` prop would also copy the text into the page's markup, where
 * a password or a recovery phrase could be matched by a style sheet or saved with the page.
 */
function useValueRef<Element extends HTMLInputElement | HTMLTextAreaElement>(value: string) {
  const field = useRef<Element>(null)
  useLayoutEffect(() => {
    if (field.current && field.current.value !== value) field.current.value = value
  })
  return field
}

type FieldProps = TextProps<'input'> & {
  type?: 'text' | 'search' | 'password'
  suffix?: ReactNode
  /** Leaves a refused text selected, so that typing replaces it. */
  selectsOnError?: boolean
}

export function Field({ label, hint, error, value, onChange, suffix, autoFocus, selectsOnError, ...rest }: FieldProps) {
  const input = useValueRef<HTMLInputElement>(value)
  // The browser honours the autofocus attribute only once for each page load, so the field focuses itself.
  useLayoutEffect(() => {
    if (autoFocus) input.current?.focus()
  }, [autoFocus, input])
  useLayoutEffect(() => {
    if (error && selectsOnError) input.current?.select()
  }, [error, selectsOnError, input])

  return (
    <FieldFrame label={label} hint={hint} error={error}>
      {(attributes) => (
        <>
          <input
            {...noTypingAids}
            {...attributes}
            {...rest}
            ref={input}
            onChange={(event) => onChange(event.currentTarget.value)}
          />
          {suffix && <span className="field-suffix">{suffix}</span>}
        </>
      )}
    </FieldFrame>
  )
}

export function PasswordField(props: Omit<FieldProps, 'type' | 'suffix'>) {
  const [shown, setShown] = useState(false)
  const toggle = (
    <Button look="link" onClick={() => setShown(!shown)}>
      {shown ? 'Hide' : 'Show'}
    </Button>
  )
  return <Field {...props} type={shown ? 'text' : 'password'} suffix={toggle} />
}

export function TextArea({ label, hint, error, value, onChange, ...rest }: TextProps<'textarea'>) {
  const textarea = useValueRef<HTMLTextAreaElement>(value)
  return (
    <FieldFrame label={label} hint={hint} error={error}>
      {(attributes) => (
        <textarea
          {...noTypingAids}
          {...attributes}
          {...rest}
          ref={textarea}
          onChange={(event) => onChange(event.currentTarget.value)}
        />
      )}
    </FieldFrame>
  )
}

export function Select({ label, hint, error, ...rest }: LabelProps & ComponentProps<'select'>) {
  return (
    <FieldFrame label={label} hint={hint} error={error}>
      {(attributes) => <select {...attributes} {...rest} />}
    </FieldFrame>
  )
}

/** The browser's own validation is off, because the page or the worker checks the fields and words the errors. */
export function Form({ onSubmit, children }: { onSubmit: () => void; children: ReactNode }) {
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
