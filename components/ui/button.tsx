import type { ComponentProps } from 'react'
import { Icon, type IconName, Spinner } from './icon.tsx'

export type ButtonProps = Omit<ComponentProps<'button'>, 'className'> & {
  look?: 'primary' | 'secondary' | 'danger' | 'link'
  /** Shows a spinner. The button is not disabled, so that it keeps focus, and `useAction` ignores a second press. */
  busy?: boolean
}

export function Button({ look = 'secondary', busy = false, children, ...rest }: ButtonProps) {
  return (
    <button type="button" className={`button button-${look}`} aria-disabled={busy || undefined} {...rest}>
      {busy && <Spinner />}
      {children}
    </button>
  )
}

export function IconButton({ icon, label, ...rest }: ComponentProps<'button'> & { icon: IconName; label: string }) {
  return (
    <button type="button" className="icon-button" aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  )
}
