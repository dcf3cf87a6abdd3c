import type { AbiFunction, Address } from 'viem'
import { quote } from '../core/action/parse.ts'
import { anyCaseAddress } from '../core/action/primitives.ts'
import { invalidParams } from '../core/action/rpc-error.ts'
import { z } from '../core/action/zod.ts'
import { errorsOf, functionsOf } from '../core/decode/imported/abi.ts'
import type { Contract, ImportedDecoder } from '../core/decode/imported/decoder.ts'

// A client of Sourcify's API v2. A lookup tells Sourcify which contract the owner is using, so it runs only on a click.

export const defaultSourcify = 'https://sourcify.dev/server'

const timeoutMs = 15_000
/** The limit is this high because a diamond proxy (EIP-2535) has one implementation for each facet. */
const maxContracts = 64

const verified = z.object({
  abi: z.array(z.unknown()).nullish(),
  compilation: z.object({ name: z.string().max(100) }).nullish(),
  proxyResolution: z.object({ implementations: z.array(z.object({ address: anyCaseAddress })).nullish() }).nullish(),
})

async function lookUp(server: string, chainId: number, address: Address) {
  const url = `${server.replace(/\/+$/, '')}/v2/contract/${chainId}/${address}?fields=abi,compilation,proxyResolution`
  const response = await fetch(url, { credentials: 'omit', signal: AbortSignal.timeout(timeoutMs) }).catch(() => {
    throw invalidParams('Sourcify could not be reached. Check your connection, or import the ABI in Settings.')
  })
  if (response.status === 404) return undefined
  const body: unknown = await response.json().catch(() => undefined)
  if (!response.ok) {
    const said = z.object({ message: z.string() }).safeParse(body).data?.message
    throw invalidParams(`Sourcify answered with error ${response.status}${said ? `: ${quote(said, 200)}` : '.'}`)
  }
  const { data } = verified.safeParse(body)
  if (!data) throw invalidParams("Sourcify's answer could not be read.")
  return data
}

/** Follows proxies to their implementations. A proxy's own functions come first, since they win on chain too. */
export async function fetchVerified(server: string, contract: Contract): Promise<ImportedDecoder> {
  const addresses = new Set([contract.address])
  const functions: AbiFunction[] = []
  const errors: AbiFunction[] = []
  const names: string[] = []
  for (const address of addresses) {
    if (addresses.size > maxContracts) throw invalidParams(`This proxy leads to over ${maxContracts} contracts.`)
    const found = await lookUp(server, contract.chainId, address)
    if (!found) {
      const what = address === contract.address ? address : `this proxy's implementation, ${address},`
      throw invalidParams(`Sourcify has no verified source for ${what} on chain ${contract.chainId}.`)
    }
    functions.push(...functionsOf(found.abi ?? [], "Sourcify's abi"))
    errors.push(...errorsOf(found.abi ?? [], "Sourcify's abi"))
    names.push(found.compilation?.name ?? address)
    for (const implementation of found.proxyResolution?.implementations ?? []) addresses.add(implementation.address)
  }
  if (functions.length === 0) throw invalidParams(`${contract.address} is verified, but has no functions.`)
  const name = names.length > 1 ? `${names.at(-1)}, behind ${names[0]}` : `${names[0]}`
  return { kind: 'sourcify', name, functions, contracts: [contract], ...(errors.length > 0 && { errors }) }
}
