import type { ComponentProps } from 'preact'
import type { Tone } from '../../lib/card/model.ts'
import { Foreign } from '../values/foreign.tsx'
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
      <Foreign text={error} />
    </Notice>
  )
}
