import type { Address } from 'viem'

/** A contract that the wallet knows by its address. `at` lists its checksummed addresses by chain id. */
export type KnownContract = { name: string; at: Record<number, Address[]> }

/** For a contract that has the same addresses on several chains. */
export const onChains = (chainIds: number[], ...addresses: Address[]): KnownContract['at'] =>
  Object.fromEntries(chainIds.map((chainId) => [chainId, addresses]))

export const isKnownAs = (contracts: KnownContract[], chainId: number | undefined, address: Address) =>
  chainId !== undefined && contracts.some(({ at }) => at[chainId]?.includes(address))
