import { type Address, type Hex, size, slice } from 'viem'
import { isAmsterdam } from '../../rpc/amsterdam.ts'
import type { Block } from '../../rpc/blocks.ts'
import { type Chain, type Family, familyOf } from '../../rpc/chain.ts'
import type { Header } from '../../rpc/header.ts'
import type { VerifiedBlock } from '../../rpc/state.ts'
import { Abstention } from '../witness.ts'

export type ForkRules = {
  /** The latest fork that the chain is certain to have adopted. */
  fork: 'cancun' | 'prague' | 'osaka' | 'amsterdam'
  /** Opcodes whose results on this chain the wallet cannot reproduce. */
  foreignOpcodes: number[]
  /** Matches the lower-case addresses at which the chain may have precompiles of its own. */
  foreignAddresses?: RegExp
  /** False if the chain charges gas differently from Ethereum. */
  hasSameGas: boolean
}

export const opcodes = {
  BLOCKHASH: 0x40,
  COINBASE: 0x41,
  NUMBER: 0x43,
  PREVRANDAO: 0x44,
  BLOBHASH: 0x49,
  BLOBBASEFEE: 0x4a,
  SLOTNUM: 0x4b,
}
const { BLOCKHASH, COINBASE, NUMBER, PREVRANDAO, BLOBHASH, BLOBBASEFEE, SLOTNUM } = opcodes

/** Chains add precompiles at addresses 18 to 1,023, after Ethereum's. Base also has B20 tokens and registries. */
const lowAddresses = /^0x0{37}(?!00.|01[01])[0-3]/
const opStackAddresses = new RegExp(`${lowAddresses.source}|^0x(b20[0f]0{16}|84530{32})`)

/** A header does not show whether Osaka is active, so this is when mainnet adopted it, later than the testnets. */
const osakaTime = 1764798551

const unknownFork = (chain: Chain) => new Abstention(`${chain.name} is on a fork whose rules it does not have`)

/** Clients give SLOTNUM no value, or a made-up one, in a simulation. The true one would only cause a false conflict. */
const amsterdamRules: ForkRules = { fork: 'amsterdam', foreignOpcodes: [BLOBBASEFEE, SLOTNUM], hasSameGas: true }

function forkBeforeAmsterdam(chain: Chain, header: Header): ForkRules['fork'] {
  // Another chain may take a part of Amsterdam and leave the rest. A header without parentBeaconBlockRoot predates Cancun.
  if (header.slotNumber || header.blockAccessListHash || !header.parentBeaconBlockRoot) throw unknownFork(chain)
  return header.requestsHash ? 'prague' : 'cancun'
}

function developmentRules(chain: Chain, { header }: VerifiedBlock): ForkRules {
  if (isAmsterdam({ header })) return { ...amsterdamRules, foreignAddresses: lowAddresses }
  const fork = forkBeforeAmsterdam(chain, header)
  return { fork, foreignOpcodes: [BLOBBASEFEE], foreignAddresses: lowAddresses, hasSameGas: true }
}

/** Arbitrum stores its ArbOS version in the header's mixHash. From version 50, it has all of Prague's EVM. */
const arbOsOf = ({ mixHash }: Header) => Number(slice(mixHash, 16, 24))
const lastKnownArbOs = 61

/** extraData holds the fee parameters: version 0 in 9 bytes under Holocene, and version 1 in 17 bytes under Jovian. */
const isKnownOpFormat = (extraData: Hex) => /^0x(00.{16}|01.{32})$/.test(extraData)

const rulesByFamily: Record<Family, (chain: Chain, block: VerifiedBlock) => ForkRules> = {
  ethereum(chain, { header, timestamp }) {
    if (isAmsterdam({ header })) return amsterdamRules
    if (forkBeforeAmsterdam(chain, header) !== 'prague' || timestamp < osakaTime) throw unknownFork(chain)
    return { fork: 'osaka', foreignOpcodes: [BLOBBASEFEE], hasSameGas: true }
  },
  'op-stack'(chain, { header }) {
    if (!isKnownOpFormat(header.extraData)) throw unknownFork(chain)
    const fork = forkBeforeAmsterdam(chain, header)
    return { fork, foreignOpcodes: [BLOBBASEFEE], foreignAddresses: opStackAddresses, hasSameGas: true }
  },
  arbitrum(chain, { header }) {
    const version = arbOsOf(header)
    if (version < 50 || version > lastKnownArbOs || header.withdrawalsRoot) throw unknownFork(chain)
    const foreignOpcodes = [BLOCKHASH, COINBASE, NUMBER, PREVRANDAO, BLOBHASH, BLOBBASEFEE]
    return { fork: 'prague', foreignOpcodes, foreignAddresses: lowAddresses, hasSameGas: false }
  },
  polygon(chain, { header }) {
    if (!header.baseFeePerGas || header.withdrawalsRoot) throw unknownFork(chain)
    const foreignOpcodes = [COINBASE, PREVRANDAO, BLOBHASH, BLOBBASEFEE]
    return { fork: 'prague', foreignOpcodes, foreignAddresses: lowAddresses, hasSameGas: false }
  },
}

/** Anvil and Hardhat can take any chain's id but keep their own rules. Their short extraData gives them away. */
const hasOwnRules = ({ isDevelopment, header }: VerifiedBlock) => isDevelopment && size(header.extraData) < 9

/** The rules of the block after this one. Throws an `Abstention` if they are not known. */
export function forkRulesAt(chain: Chain, block: Block): { rules: ForkRules; parent: VerifiedBlock } {
  const family = familyOf(chain.id)
  if (!family && !block.isDevelopment) throw new Abstention(`it does not have the rules of ${chain.name}`)
  if (!block.header) throw new Abstention(`the header of block ${block.number} has a form that it cannot check`)
  const parent = { ...block, header: block.header }
  const rulesOf = family && !hasOwnRules(parent) ? rulesByFamily[family] : developmentRules
  return { rules: rulesOf(chain, parent), parent }
}

/** Every block first writes to these contracts (EIP-4788 and EIP-2935), with values that cannot be known in advance. */
const systemContracts: readonly string[] = [
  '0x000f3df6d732807ef1319fb7b8bb8522d0beac02',
  '0x0000f90827f1c53a10cb7a02335b175320002935',
]

/** A lone 0xfe or a leading 0xef (EIP-3541) marks non-EVM code, such as Stylus. 0xef01 is an EIP-7702 delegation. */
const isForeignCode = (code: Uint8Array) =>
  (code[0] === 0xef && code[1] !== 0x01) || (code[0] === 0xfe && code.length === 1)

export function requirePlainCode({ foreignAddresses }: ForkRules, address: Address, code: Uint8Array): void {
  if (foreignAddresses?.test(address) || systemContracts.includes(address) || isForeignCode(code)) {
    throw new Abstention(`the calls reach ${address}, which the chain may run by rules of its own`)
  }
}
