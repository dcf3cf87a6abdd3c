// The chains that bridges deliver to. Only the name is kept, because the owner need not have added the chain.

/** `id` is an EVM chain's own id. `format` is set on a chain whose addresses are not Ethereum's. */
export type Destination = { name: string; id?: number; format?: 'base58' | 'other' }

export const chainNames: Record<number, string> = {
  1: 'Ethereum',
  10: 'OP Mainnet',
  56: 'BNB Smart Chain',
  100: 'Gnosis',
  130: 'Unichain',
  137: 'Polygon',
  143: 'Monad',
  146: 'Sonic',
  324: 'ZKsync Era',
  480: 'World Chain',
  999: 'HyperEVM',
  1135: 'Lisk',
  1329: 'Sei',
  1868: 'Soneium',
  2741: 'Abstract',
  4326: 'MegaETH',
  5000: 'Mantle',
  8453: 'Base',
  9745: 'Plasma',
  33139: 'ApeChain',
  34443: 'Mode',
  42161: 'Arbitrum One',
  42220: 'Celo',
  43114: 'Avalanche',
  57073: 'Ink',
  59144: 'Linea',
  80094: 'Berachain',
  81457: 'Blast',
  534352: 'Scroll',
  747474: 'Katana',
  7777777: 'Zora',
}

export const solana: Destination = { name: 'Solana', format: 'base58' }
export const nonEvm = (name: string): Destination => ({ name, format: 'other' })

/** A bridge's own numbers for chains, each with an EVM chain's id or another chain. */
export type Numbering = Record<string, number | Destination>

/** For a bridge that uses EVM chain ids, and numbers of its own for the `others`. */
export function chainWithId(id: bigint | number, others: Numbering = {}): Destination {
  const known = others[`${id}`] ?? Number(id)
  if (typeof known !== 'number') return known
  return { name: chainNames[known] ?? `chain ${id}`, id: known }
}

/** For a bridge that numbers every chain in its own way. `unit` is what it calls such a number. */
export function chainNumbered(unit: string, numbering: Numbering): (number: bigint | number) => Destination {
  return (number) => (`${number}` in numbering ? chainWithId(number, numbering) : { name: `${unit} ${number}` })
}
