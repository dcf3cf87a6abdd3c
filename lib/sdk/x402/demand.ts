import { parse } from '../../core/action/parse.ts'
import { anyCaseAddress, hashedText, listOf, uint256 } from '../../core/action/primitives.ts'
import { invalidParams } from '../../core/action/rpc-error.ts'
import { z } from '../../core/action/zod.ts'

// Reads what a server answers with status 402, in versions 1 and 2 of x402. The server wrote all of it, so no error
// here quotes any of it.

export const maxDemandLength = 64 * 1024

/** Version 1 names a network, and version 2 gives its CAIP-2 id. */
const namedNetworks = new Map(
  Object.entries({
    abstract: 2741,
    'abstract-testnet': 11124,
    avalanche: 43114,
    'avalanche-fuji': 43113,
    base: 8453,
    'base-sepolia': 84532,
    celo: 42220,
    educhain: 41923,
    ethereum: 1,
    flare: 14,
    iotex: 4689,
    megaeth: 4326,
    monad: 143,
    'monad-testnet': 10143,
    peaq: 3338,
    polygon: 137,
    'polygon-amoy': 80002,
    sei: 1329,
    'sei-testnet': 1328,
    sepolia: 11155111,
    'skale-base-sepolia': 324705682,
    stable: 988,
    'stable-testnet': 2201,
    story: 1514,
  }),
)

function chainOf(network: string): number | undefined {
  const [, id] = /^eip155:(\d{1,15})$/.exec(network) ?? []
  return id ? Number(id) : namedNetworks.get(network)
}

const demandSchema = z.object({
  x402Version: z.literal([1, 2], 'must be 1 or 2'),
  accepts: listOf(z.unknown(), 1, 64),
  resource: z.looseObject({ url: z.string().optional() }).nullish(),
  extensions: z.unknown().optional(),
})

const byAuthorization = z.object({
  scheme: z.literal('exact'),
  network: z.string(),
  extra: z.object({ assetTransferMethod: z.literal('eip3009').nullish() }).nullish(),
})

const termsSchema = z.object({
  asset: anyCaseAddress,
  payTo: anyCaseAddress,
  maxTimeoutSeconds: z.number().positive(),
  resource: z.string().optional().catch(undefined),
  extra: z.object({ name: hashedText(256), version: hashedText(256) }),
})

function jsonIn(text: string): unknown {
  if (text.length > maxDemandLength) throw invalidParams('demand: must be at most 64 KiB')
  const bare = text.trim().replace(/^payment-required:\s*/i, '')
  try {
    if (bare.startsWith('{')) return JSON.parse(bare)
    const binary = atob(bare.replaceAll('-', '+').replaceAll('_', '/'))
    return JSON.parse(new TextDecoder().decode(Uint8Array.from(binary, (byte) => byte.charCodeAt(0))))
  } catch {
    throw invalidParams("demand: must be the whole value of the PAYMENT-REQUIRED header, or the 402 answer's JSON body")
  }
}

/** The ways to pay that the wallet can sign: an exact amount, by ERC-3009, on an EVM chain. In the server's order. */
export function readDemand(given: unknown) {
  const demand = parse(demandSchema, typeof given === 'string' ? jsonIn(given) : given, 'demand')
  const amountField = demand.x402Version === 1 ? 'maxAmountRequired' : 'amount'
  const offers = demand.accepts.flatMap((accepted, index) => {
    const network = byAuthorization.safeParse(accepted).data?.network
    const chainId = network && chainOf(network)
    if (!chainId) return []
    const path = `demand.accepts[${index}]`
    /** Only an offer that is considered must be well formed. */
    function terms() {
      const { resource, ...rest } = parse(termsSchema, accepted, path)
      const amount = parse(uint256, (accepted as Record<string, unknown>)[amountField], `${path}.${amountField}`)
      return { ...rest, amount, url: demand.resource?.url ?? resource }
    }
    return [{ accepted, network, chainId, terms }]
  })
  return { ...demand, offers }
}

export type Demand = ReturnType<typeof readDemand>
export type Offer = Demand['offers'][number]

/** The header that carries a payment. Version 2 repeats the chosen offer exactly, since the server looks it up. */
export function headerFor(
  { x402Version, resource, extensions }: Demand,
  { accepted, network }: Offer,
  payload: object,
) {
  const [name, body] =
    x402Version === 1
      ? ['X-PAYMENT', { x402Version, scheme: 'exact', network, payload }]
      : ['PAYMENT-SIGNATURE', { x402Version, resource: resource ?? undefined, accepted, payload, extensions }]
  const bytes = new TextEncoder().encode(JSON.stringify(body))
  return { name, value: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join('')) }
}
