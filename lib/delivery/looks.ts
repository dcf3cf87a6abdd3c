import { isLocal } from '../chain/rpc/chain.ts'
import { isDevelopmentNode } from '../chain/rpc/development.ts'
import type { Network } from '../chain/rpc/network.ts'
import { now } from '../platform/clock.ts'
import { sessionValue } from '../platform/session.ts'

// Each read may reach a backend that is behind, so one look at the chain never settles that a transaction was replaced,
// dropped or removed by a reorg. The same must be seen on several looks in a row.

type Verdict = 'reorg' | 'nonce used' | 'dropped'

/** `shown`: a block shows it. `absent`: it rests only on what no RPC has, which is what lag looks like too. */
export type Grounds = 'shown' | 'absent'

const needed = {
  development: { shown: { looks: 1, ms: 0 }, absent: { looks: 1, ms: 0 } },
  local: { shown: { looks: 2, ms: 0 }, absent: { looks: 2, ms: 0 } },
  remote: { shown: { looks: 2, ms: 1000 }, absent: { looks: 5, ms: 20_000 } },
}

type Doubt = { verdict: Verdict; since: number; looks: number }

/** By review id. They outlive the worker, or each start would look at everything again. */
export const lastLooks = sessionValue<Record<string, { at: number; doubt?: Doubt; isAnswered?: boolean }>>(
  'last looks',
  {},
)

export type Look = {
  isDevelopment: boolean
  /** The RPCs have said where the action stands. Only such a look can end its watch. */
  noteAnswered(): void
  /** Notes that this look points to the verdict, and says whether enough looks in a row have. */
  confirms(verdict: Verdict, grounds: Grounds): boolean
}

/** Runs one look. One that gets no answer from the RPCs ends a doubt, since it does not bear it out. */
export async function takeLook(network: Network, id: string, work: (look: Look) => Promise<void>): Promise<void> {
  const [at, before] = [now(), (await lastLooks.get())[id]?.doubt]
  let doubt: Doubt | undefined
  let isAnswered = false
  try {
    const isDevelopment = await isDevelopmentNode(network)
    const rules = needed[isDevelopment ? 'development' : isLocal(network.chain) ? 'local' : 'remote']
    await work({
      isDevelopment,
      noteAnswered() {
        isAnswered = true
      },
      confirms(verdict, grounds) {
        const { since, looks } = before?.verdict === verdict ? before : { since: at, looks: 0 }
        const isSure = looks + 1 >= rules[grounds].looks && at - since >= rules[grounds].ms
        doubt = isSure ? undefined : { verdict, since, looks: looks + 1 }
        return isSure
      },
    })
  } finally {
    await lastLooks.update((all) => ({ ...all, [id]: { at, doubt, isAnswered } }))
  }
}
