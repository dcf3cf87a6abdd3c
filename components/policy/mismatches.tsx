import { useState } from 'react'
import type { Policy } from '../../lib/core/policy/document.ts'
import type { Mismatch } from '../../lib/storage/settings/policy-mismatches.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Warning } from './rule-controls.tsx'

/** Keeps the last answer while the next is awaited, so that the page does not jump at each edit. */
export function useMismatches(policy: Policy): Mismatch[] {
  const query = useOwnerQuery('policy.mismatches', { policy })
  const [last, setLast] = useState<Mismatch[]>([])
  if (query.state === 'ready' && query.data !== last) setLast(query.data)
  return last
}

export function Mismatches({ all, audience, about }: { all: Mismatch[] } & Omit<Mismatch, 'text'>) {
  const own = all.filter((each) => each.audience === audience && each.about === about)
  return own.map(({ text }) => <Warning key={text} text={text} />)
}
