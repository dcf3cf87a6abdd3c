import {
  type Address,
  checksumAddress,
  decodeFunctionResult,
  encodeFunctionData,
  type Hex,
  numberToHex,
  parseAbi,
  size,
  toFunctionSelector,
  toHex,
  zeroAddress,
} from 'viem'
import { namehash, normalize, packetToBytes } from 'viem/ens'
import type { Chain } from '../chain/rpc/chain.ts'
import { agree, agreedCall, askAll } from '../chain/rpc/network.ts'
import { quote } from '../core/action/parse.ts'
import { bytes } from '../core/action/primitives.ts'
import { invalidParams } from '../core/action/rpc-error.ts'
import { type ChainView, openView } from './chain-view.ts'

/** The Universal Resolver of ENSIP-23. It handles wildcard names, and keeps its address if the ENS registry moves. */
const universalResolver = '0xeEeEEEeE14D718C2B47D9923Deab1335E144EeEe'

const abi = parseAbi([
  'function resolve(bytes name, bytes data) view returns (bytes, address)',
  'function addr(bytes32 node) view returns (address)',
])
const multichainAbi = parseAbi(['function addr(bytes32 node, uint256 coinType) view returns (bytes)'])
const offchainLookup = toFunctionSelector('OffchainLookup(address,string[],bytes,bytes4,bytes)')

const ethereum = 1
/** Ethereum, Sepolia and development chains each have their own ENS. Every other chain uses Ethereum's. */
const chainsWithEns = [ethereum, 11_155_111, 31_337, 1337]
/** An EVM chain's coin type is this plus its id (ENSIP-11). By itself, it is the default for all of them (ENSIP-19). */
const evmCoinType = 0x8000_0000

type Resolved = { name: string; address: Address; caution?: string }

/** Normalises by ENSIP-15, which also refuses a name that mixes scripts to imitate another name. */
function normalizeName(typed: string): string {
  if (typed.length > 255) throw invalidParams('That is too long to be an ENS name.')
  try {
    return normalize(typed)
  } catch {
    throw invalidParams(`${quote(typed)} is not a valid ENS name: it has an empty part, or letters that ENS forbids.`)
  }
}

async function hasCode({ network, block }: ChainView, address: Address, isCode = (code: Hex) => code !== '0x') {
  const answers = await askAll(network, 'eth_getCode', [address, numberToHex(block.number)], bytes.transform(isCode))
  return agree(network.chain, `the code at ${address}`, answers)
}

/** An EIP-7702 delegation does not count as a contract, since the account's key still controls it on every chain. */
const isContractCode = (code: Hex) => code !== '0x' && !code.startsWith('0xef0100')

function readAddress(reply: Hex, coinType: number | undefined): Address | undefined {
  try {
    const [data] = decodeFunctionResult({ abi, functionName: 'resolve', data: reply })
    const found =
      coinType === undefined
        ? decodeFunctionResult({ abi, functionName: 'addr', data })
        : decodeFunctionResult({ abi: multichainAbi, data })
    return size(found) === 20 && found !== zeroAddress ? checksumAddress(found) : undefined
  } catch {
    // The name's owner chooses its resolver, which can answer anything.
    return undefined
  }
}

/** Without a `coinType`, this reads the name's address for the chain of `network` itself. */
async function addressRecord(
  { network, block }: ChainView,
  name: string,
  coinType?: number,
): Promise<Address | undefined> {
  const lookup =
    coinType === undefined
      ? encodeFunctionData({ abi, functionName: 'addr', args: [namehash(name)] })
      : encodeFunctionData({ abi: multichainAbi, args: [namehash(name), BigInt(coinType)] })
  const data = encodeFunctionData({ abi, functionName: 'resolve', args: [toHex(packetToBytes(name)), lookup] })
  const call = { to: universalResolver, data } as const
  const reply = await agreedCall(network, `the address of ${name}`, { ...call, block: block.number })
  if (reply !== '0x') return readAddress(reply, coinType)
  // `network` caches its replies, so repeating the call to read its revert data costs no round trip.
  const answers = await askAll(network, 'eth_call', [call, numberToHex(block.number)], bytes)
  if (answers.some((answer) => answer.status === 'error' && JSON.stringify([answer.data]).includes(offchainLookup))) {
    throw invalidParams(`${name} is kept on a server off the chain, which Countersign does not ask. Enter its address.`)
  }
  return undefined
}

async function resolveOnOwnChain(view: ChainView, name: string): Promise<Resolved | undefined> {
  const address = await addressRecord(view, name)
  return address && { name, address }
}

async function resolveViaEthereum(view: ChainView, name: string, chain: Chain): Promise<Resolved | undefined> {
  const coinTypes = chain.id < evmCoinType ? [evmCoinType + chain.id, evmCoinType] : [evmCoinType]
  const records = await Promise.all(coinTypes.map((coinType) => addressRecord(view, name, coinType)))
  const forChain = records.find((record) => record !== undefined)
  if (forChain) return { name, address: forChain }
  const address = await addressRecord(view, name)
  if (!address) return undefined
  const lack = `${name} gives no address for ${chain.name}`
  if (await hasCode(view, address, isContractCode)) {
    throw invalidParams(
      `${lack}, and its Ethereum address is a contract, which may not exist there. Ask for an address.`,
    )
  }
  return { name, address, caution: `${lack}. This is its Ethereum address: check that its owner uses it there too.` }
}

/** Resolves a name for a payment on `chain`. All of the owner's RPCs that answer must agree. */
export async function resolveName(typed: string, chain: Chain, chains: Chain[]): Promise<Resolved> {
  const name = normalizeName(typed)
  const ensChain = chainsWithEns.includes(chain.id) ? chain : chains.find(({ id }) => id === ethereum)
  if (!ensChain) {
    throw invalidParams('ENS names are looked up on Ethereum. Add that chain in Settings, or enter an address.')
  }
  const view = await openView(ensChain)
  if (!(await hasCode(view, universalResolver))) throw invalidParams(`${ensChain.name} has no ENS. Enter an address.`)
  const resolved = await (ensChain === chain ? resolveOnOwnChain(view, name) : resolveViaEthereum(view, name, chain))
  if (!resolved) throw invalidParams(`${name} has no address in ENS. Check its spelling.`)
  return resolved
}
