import { useEffect, useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { Chain } from '../../lib/chain/rpc/chain.ts'
import type { FailingRpc } from '../../lib/portfolio/failing-rpcs.ts'
import type { ChainReading } from '../../lib/portfolio/overview.ts'
import type { Query } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { Notice } from '../ui/notice.tsx'
import { ago } from '../values/times.ts'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { openSettings } from './layout.tsx'

/** Each reading of the balances asks every RPC, so the answer that follows it is never about an outage that has passed. */
function useFailingRpcs({ id }: Chain, balances: Query<unknown>): FailingRpc[] {
  const [answer, setAnswer] = useState<{ id: number; failing: FailingRpc[] }>()
  useEffect(() => {
    if (balances.state === 'loading') return
    callOwner('chains.failing', { id }).then(
      (failing) => setAnswer({ id, failing }),
      () => setAnswer(undefined),
    )
  }, [id, balances])
  return answer?.id === id ? answer.failing : []
}

export function OldHeadNotice({ chain, state, snapshot }: ChainReading) {
  if (state !== 'ready' || !snapshot?.hasOldHead) return null
  return (
    <div className="rpc-notice">
      <Notice tone="caution" role="status">
        <p>
          <strong>
            <UntrustedText text={`The newest block of ${chain.name} is from ${ago(snapshot.asOf)}`} />
          </strong>
        </p>
        <p>Its balances may have changed since. Its RPCs or the chain are stuck, or this computer's clock is wrong.</p>
        <Button look="link" onClick={() => openSettings(`chains/${chain.id}`)}>
          Check its RPCs
        </Button>
      </Notice>
    </div>
  )
}

export function RpcNotice({ chain, balances }: { chain: Chain; balances: Query<unknown> }) {
  const failing = useFailingRpcs(chain, balances)
  const [first] = failing
  if (!first) return null
  const isAll = failing.length === chain.rpcUrls.length
  const hosts = failing.map(({ host }) => host).join(' and ')
  const what = failing.length === 1 ? `${hosts} keeps failing: ${first.cause}.` : `${hosts} keep failing.`
  return (
    <div className="rpc-notice">
      <Notice tone={isAll ? 'danger' : 'caution'} role="status">
        <p>
          <strong>
            <UntrustedText text={isAll ? `No RPC of ${chain.name} works` : `${chain.name} has a failing RPC`} />
          </strong>
        </p>
        <p>
          <UntrustedText text={what} /> {isAll ? 'Check your connection.' : 'Requests rest on the others meanwhile.'}
        </p>
        <Button look="link" onClick={() => openSettings(`chains/${chain.id}`)}>
          {failing.length === 1 ? 'Replace this RPC' : 'Replace these RPCs'}
        </Button>
      </Notice>
    </div>
  )
}
