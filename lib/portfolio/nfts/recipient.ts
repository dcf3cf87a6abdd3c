import type { Address } from 'viem'
import { invalidParams } from '../../core/action/rpc-error.ts'

/** These refusals need no RPC, so the popup makes them too, as soon as a recipient is entered. */
export function requireNewHolder(to: Address, account: Address, contract: Address): void {
  if (to === contract) throw invalidParams("The recipient is this NFT's own contract, where it would be lost.")
  if (to === account) throw invalidParams('The recipient is this account, which holds the NFT already.')
}
