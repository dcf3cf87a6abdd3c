import type { SignerKind } from '../../lib/core/action/device.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'

/** Tells whether the wallet has an account of any of some kinds. It is undefined until the worker has answered. */
export function useSignerKinds(): ((...wanted: SignerKind[]) => boolean) | undefined {
  const query = useOwnerQuery('vault.signerKinds', {})
  return query.state === 'ready' ? (...wanted) => wanted.some((kind) => query.data.includes(kind)) : undefined
}

/** Whether the wallet stores a phrase or a key. */
export const useHoldsSecret = () => useSignerKinds()?.('phrase', 'key')
