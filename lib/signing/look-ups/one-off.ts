import type { AbiFunction } from 'viem'
import { invalidParams } from '../../core/action/rpc-error.ts'
import type { Contract, ImportedDecoder } from '../../core/decode/imported/decoder.ts'
import { fetchContract, LookUpFailure } from './sourcify.ts'

// The look-up of one contract that the owner clicks for. Its result is previewed, and then imported as a decoder.

/** The limit is this high because a diamond proxy (EIP-2535) has one implementation for each facet. */
const maxContracts = 64

function explain(error: unknown): never {
  if (!(error instanceof LookUpFailure)) throw error
  const said = error.said ? ` It says: ${error.said}.` : ''
  throw invalidParams(`${error.message}${said} Try again later, or import the ABI in Settings.`)
}

/** Follows proxies to their implementations. A proxy's own functions come first, since they win on chain too. */
export async function fetchVerified(server: string, contract: Contract): Promise<ImportedDecoder> {
  const addresses = new Set([contract.address])
  const functions: AbiFunction[] = []
  const errors: AbiFunction[] = []
  const names: string[] = []
  for (const address of addresses) {
    if (addresses.size > maxContracts) throw invalidParams(`This proxy leads to over ${maxContracts} contracts.`)
    const found = await fetchContract(server, { ...contract, address }, 'proxyResolution').catch(explain)
    if (!found) {
      const what = address === contract.address ? address : `this proxy's implementation, ${address},`
      throw invalidParams(`Sourcify has no verified source for ${what} on chain ${contract.chainId}.`)
    }
    functions.push(...found.functions)
    errors.push(...found.errors)
    names.push(found.name)
    for (const implementation of found.implementations) addresses.add(implementation)
  }
  if (functions.length === 0) throw invalidParams(`${contract.address} is verified, but has no functions.`)
  const name = names.length > 1 ? `${names.at(-1)}, behind ${names[0]}` : `${names[0]}`
  return { kind: 'sourcify', name, functions, contracts: [contract], ...(errors.length > 0 && { errors }) }
}
