import type { Address } from 'viem'

/** Chains whose headers, state and EVM follow rules that this wallet knows. */
export type Family = 'ethereum' | 'op-stack' | 'arbitrum' | 'polygon'

const members: Record<Family, number[]> = {
  // Mainnet, Sepolia and Hoodi.
  ethereum: [1, 11155111, 560048],
  // OP Mainnet, Base, Unichain, World Chain, Soneium, Mode, Ink, Zora, and the first two's testnets.
  'op-stack': [10, 8453, 130, 480, 1868, 34443, 57073, 7777777, 11155420, 84532],
  // One, Nova and Sepolia.
  arbitrum: [42161, 42170, 421614],
  // PoS and Amoy.
  polygon: [137, 80002],
}

export const familyOf = (chainId: number) =>
  (Object.keys(members) as Family[]).find((family) => members[family].includes(chainId))

const polygonNativeToken = '0x0000000000000000000000000000000000001010'

/** Polygon's nodes log fees and native transfers in the name of a token, which would count them twice. */
export function withoutSystemLogs<Log extends { address: Address }>(chainId: number, logs: Log[]): Log[] {
  return familyOf(chainId) === 'polygon' ? logs.filter(({ address }) => address !== polygonNativeToken) : logs
}
