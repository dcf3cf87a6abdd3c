import type { ComponentProps } from 'react'
import type { Tone } from '../../lib/core/card/model.ts'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { Icon, type IconName } from './icon.tsx'

const icons: Record<Tone, IconName> = { plain: 'info', good: 'check', caution: 'alert', danger: 'alert' }

export function Notice({ tone = 'plain', children, ...rest }: ComponentProps<'div'> & { tone?: Tone }) {
  return (
    <div className={`notice tone-${tone}`} {...rest}>
      <Icon name={icons[tone]} />
      <div>{children}</div>
    </div>
  )
}

export function ErrorNotice({ error }: { error: string | undefined }) {
  if (!error) return null
  return (
    <Notice tone="danger" role="alert">
      <UntrustedText text={error} />
    </Notice>
  )
}
