import { type Address, type Hex, size, slice } from 'viem'
import type { Block } from '../../chain/blocks.ts'
import { type Chain, isLocal } from '../../chain/chain.ts'
import { type Family, familyOf } from '../../chain/family.ts'
import type { Header } from '../../chain/header.ts'
import type { Anchor } from '../../chain/state.ts'
import { Abstention } from './abstention.ts'

export type Rules = {
  /** The fork that the chain is sure to have reached. */
  fork: 'cancun' | 'prague' | 'osaka'
  /** Opcodes that the chain answers in its own way. */
  foreignOpcodes: number[]
  /** Addresses, in lower case, where the chain may run code of its own. */
  foreignAddresses?: RegExp
  /** False where the chain prices calls in its own way. */
  hasSameGas: boolean
}

export const opcodes = {
  BLOCKHASH: 0x40,
  COINBASE: 0x41,
  NUMBER: 0x43,
  PREVRANDAO: 0x44,
  BLOBHASH: 0x49,
  BLOBBASEFEE: 0x4a,
}
const { BLOCKHASH, COINBASE, NUMBER, PREVRANDAO, BLOBHASH, BLOBBASEFEE } = opcodes

/** Chains put their own precompiles after Ethereum's 17, and below 1,024. Base has its B20 tokens and registries too. */
const lowAddresses = /^0x0{37}(?!00.|01[01])[0-3]/
const opStackAddresses = new RegExp(`${lowAddresses.source}|^0x(b20[0f]0{16}|84530{32})`)

/** Osaka changed no header. This is when it began on mainnet, the last of Ethereum's networks to take it. */
const osakaTime = 1764798551

const unknownFork = (chain: Chain) => new Abstention(`${chain.name} is on a fork whose rules it does not have`)

function forkByHeader(chain: Chain, header: Header): Rules['fork'] {
  // These two came with Amsterdam.
  if (header.slotNumber || header.blockAccessListHash || !header.parentBeaconBlockRoot) throw unknownFork(chain)
  return header.requestsHash ? 'prague' : 'cancun'
}

function developmentRules(chain: Chain, { header }: Anchor): Rules {
  const fork = forkByHeader(chain, header)
  return { fork, foreignOpcodes: [BLOBBASEFEE], foreignAddresses: lowAddresses, hasSameGas: true }
}

/** Nitro keeps the version of ArbOS in the header. From 50 on, it has all of Prague's EVM. */
const arbOsOf = ({ mixHash }: Header) => Number(slice(mixHash, 16, 24))
const lastKnownArbOs = 61

/** Holocene's fee parameters are version 0 in nine bytes, and Jovian's version 1 in seventeen. */
const isKnownOpFormat = (extraData: Hex) => /^0x(00.{16}|01.{32})$/.test(extraData)

const rulesByFamily: Record<Family, (chain: Chain, block: Anchor) => Rules> = {
  ethereum(chain, { header, timestamp }) {
    if (forkByHeader(chain, header) !== 'prague' || timestamp < osakaTime) throw unknownFork(chain)
    return { fork: 'osaka', foreignOpcodes: [BLOBBASEFEE], hasSameGas: true }
  },
  'op-stack'(chain, { header }) {
    if (!isKnownOpFormat(header.extraData)) throw unknownFork(chain)
    const fork = forkByHeader(chain, header)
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

/** Anvil and Hardhat take any chain's id, but keep their own rules. They sign nothing into a header's extra data. */
const isImitation = (chain: Chain, { extraData }: Header) =>
  isLocal(chain) && (size(extraData) < 9 || !familyOf(chain.id))

/** The rules of the block after this one. Throws an `Abstention` if they are not known. */
export function rulesAt(chain: Chain, block: Block): { rules: Rules; anchor: Anchor } {
  const family = familyOf(chain.id)
  if (!family && !isLocal(chain)) throw new Abstention(`it does not have the rules of ${chain.name}`)
  if (!block.header) throw new Abstention(`the header of block ${block.number} has a form that it cannot check`)
  const anchor = { ...block, header: block.header }
  const rulesOf = family && !isImitation(chain, block.header) ? rulesByFamily[family] : developmentRules
  return { rules: rulesOf(chain, anchor), anchor }
}

/** Each block writes to these before its first transaction (EIP-4788 and EIP-2935), with values not known beforehand. */
const systemContracts = ['0x000f3df6d732807ef1319fb7b8bb8522d0beac02', '0x0000f90827f1c53a10cb7a02335b175320002935']

/** No EVM code starts with 0xef (EIP-3541) but a delegation: it marks a chain's own, such as Stylus. So does a lone 0xfe. */
const isForeignCode = (code: Uint8Array) =>
  (code[0] === 0xef && code[1] !== 0x01) || (code[0] === 0xfe && code.length === 1)

export function requirePlainCode({ foreignAddresses }: Rules, address: Address, code: Uint8Array): void {
  if (foreignAddresses?.test(address) || systemContracts.includes(address) || isForeignCode(code)) {
    throw new Abstention(`the calls reach ${address}, which the chain may run by rules of its own`)
  }
}
