import { codes, RpcError } from '../action/rpc-error.ts'
import type { Chain } from '../chain/chain.ts'
import { chainNotGranted } from '../review/standing.ts'
import type { Caller } from './caller.ts'

// The chains that the owner granted an agent.

export const grantedChain = ({ chains = [] }: Caller, id: number) => chains.find((chain) => chain.id === id)

export function requireGranted(caller: Caller, id: number): Chain {
  const chain = grantedChain(caller, id)
  if (!chain) throw chainNotGranted(caller.requester, id)
  return chain
}

/** An agent whose chain was taken from it is refused, and is never moved to another. */
export function onChosenChain(caller: Caller, chosen: number | undefined): Caller {
  if (caller.accounts.length === 0 || !caller.chains?.length) {
    const message = `${caller.requester} has no account or no chain left. The owner can grant one in Settings, under Agents.`
    throw new RpcError(codes.unauthorized, message)
  }
  return chosen === undefined ? caller : { ...caller, chain: requireGranted(caller, chosen) }
}
