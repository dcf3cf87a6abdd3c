import type { Address } from 'viem'
import { isEnforcer } from '../action/guard/contracts.ts'
import type { TypedData } from '../action/hash.ts'
import type { CallInput } from './decoder.ts'
import { type DecodeContext, opaque } from './reading.ts'

// An account that has delegated runs whatever it is sent, outside any check. These refusals come before every source of
// a reading, and offer nothing to teach or trust, because no name or description would make such a request safe.

export async function refuseDoors({ account, target, calldata }: CallInput, { tokenFacts }: DecodeContext) {
  if (isEnforcer(target))
    throw opaque(
      `${target} is one of the guard's enforcers, and a call to it could make the guard's checks fail for good. Ask again without that call.`,
    )
  if (target === account && calldata !== '0x' && (await tokenFacts(target)).hasCode)
    throw opaque(
      'This is a call to the sender itself, and an account that has delegated can be made to do anything that way. Ask for the calls themselves, one by one or with wallet_sendCalls.',
    )
}

/** The account that an ERC-4337 user operation runs as. EntryPoint 0.8 and later have it signed as typed data. */
export function senderOfOperation({ domain, primaryType, message: { sender } }: TypedData): string | undefined {
  const isOperation = domain.name === 'ERC4337' || /UserOp/i.test(primaryType)
  return isOperation && typeof sender === 'string' ? sender.toLowerCase() : undefined
}

/** The signature outlasts the request, so it is refused even if the account has not delegated yet. */
export function refuseOwnOperation(typedData: TypedData, account: Address | undefined): void {
  if (account && senderOfOperation(typedData) === account.toLowerCase())
    throw opaque(
      'This is a user operation of the account itself. Once the account has delegated, anyone who holds the signature can run its calls, unchecked. Ask for the calls themselves, one by one or with wallet_sendCalls.',
    )
}
