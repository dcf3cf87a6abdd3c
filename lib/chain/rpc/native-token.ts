import type { Address } from 'viem'

/** Polygon's POL and Celo's CELO also have a token's address, at which `balanceOf` gives the native balance again. */
const nativeTokens: Record<number, Address> = {
  137: '0x0000000000000000000000000000000000001010',
  80002: '0x0000000000000000000000000000000000001010',
  42220: '0x471EcE3750Da237f93B8E339c536989b8978a438',
}

export const isNativeToken = (chainId: number, token: Address) => nativeTokens[chainId] === token
