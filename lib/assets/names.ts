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
import { quote } from '../action/parse.ts'
import { bytes } from '../action/primitives.ts'
import { invalidParams } from '../action/rpc-error.ts'
import { agreedCall } from '../chain/calls.ts'
import type { Chain } from '../chain/chain.ts'
import { agree, askAll } from '../chain/network.ts'
import { openView, type View } from './view.ts'

/** ENSIP-23's one entry point. It follows wildcards, and the registry wherever that moves. */
const universalResolver = '0xeEeEEEeE14D718C2B47D9923Deab1335E144EeEe'

const abi = parseAbi([
  'function resolve(bytes name, bytes data) view returns (bytes, address)',
  'function addr(bytes32 node) view returns (address)',
])
const multichainAbi = parseAbi(['function addr(bytes32 node, uint256 coinType) view returns (bytes)'])
const offchainLookup = toFunctionSelector('OffchainLookup(address,string[],bytes,bytes4,bytes)')

const ethereum = 1
/** Ethereum, Sepolia and development chains each have their own names. Every other chain uses Ethereum's. */
const chainsWithEns = [ethereum, 11_155_111, 31_337, 1337]
/** ENSIP-11: a chain's coin type is this plus its id. ENSIP-19: alone, it stands for every such chain. */
const evmCoinType = 0x8000_0000

type Resolved = { name: string; address: Address; caution?: string }

/** ENSIP-15, which also refuses names that mix scripts to look like another. */
function normalizeName(typed: string): string {
  if (typed.length > 255) throw invalidParams('That is too long to be an ENS name.')
  try {
    return normalize(typed)
  } catch {
    throw invalidParams(`${quote(typed)} is not a valid ENS name: it has an empty part, or letters that ENS forbids.`)
  }
}

async function hasCode({ network, block }: View, address: Address, isCode = (code: Hex) => code !== '0x') {
  const answers = await askAll(network, 'eth_getCode', [address, numberToHex(block.number)], bytes.transform(isCode))
  return agree(network.chain, `the code at ${address}`, answers)
}

/** EIP-7702: an account that delegates still belongs to its key, on every chain. */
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

/** Without a coin type, this is the name's address on the chain that is asked. */
async function recordOf({ network, block }: View, name: string, coinType?: number): Promise<Address | undefined> {
  const question =
    coinType === undefined
      ? encodeFunctionData({ abi, functionName: 'addr', args: [namehash(name)] })
      : encodeFunctionData({ abi: multichainAbi, args: [namehash(name), BigInt(coinType)] })
  const data = encodeFunctionData({ abi, functionName: 'resolve', args: [toHex(packetToBytes(name)), question] })
  const call = { to: universalResolver, data } as const
  const reply = await agreedCall(network, `the address of ${name}`, { ...call, block: block.number })
  if (reply !== '0x') return readAddress(reply, coinType)
  // The network remembers its replies, so reading why the call reverted costs no trip.
  const answers = await askAll(network, 'eth_call', [call, numberToHex(block.number)], bytes)
  if (answers.some((answer) => answer.status === 'error' && JSON.stringify([answer.data]).includes(offchainLookup))) {
    throw invalidParams(`${name} is kept on a server off the chain, which Countersign does not ask. Enter its address.`)
  }
  return undefined
}

async function resolveHere(view: View, name: string): Promise<Resolved | undefined> {
  const address = await recordOf(view, name)
  return address && { name, address }
}

async function resolveAcross(view: View, name: string, chain: Chain): Promise<Resolved | undefined> {
  const coinTypes = chain.id < evmCoinType ? [evmCoinType + chain.id, evmCoinType] : [evmCoinType]
  const records = await Promise.all(coinTypes.map((coinType) => recordOf(view, name, coinType)))
  const meant = records.find((record) => record !== undefined)
  if (meant) return { name, address: meant }
  const address = await recordOf(view, name)
  if (!address) return undefined
  const lack = `${name} gives no address for ${chain.name}`
  if (await hasCode(view, address, isContractCode)) {
    throw invalidParams(
      `${lack}, and its Ethereum address is a contract, which may not exist there. Ask for an address.`,
    )
  }
  return { name, address, caution: `${lack}. This is its Ethereum address: check that its owner uses it there too.` }
}

/** The address that a name gives for a payment on `chain`, by all of the owner's RPCs that answer. */
export async function resolveName(typed: string, chain: Chain, chains: Chain[]): Promise<Resolved> {
  const name = normalizeName(typed)
  const home = chainsWithEns.includes(chain.id) ? chain : chains.find(({ id }) => id === ethereum)
  if (!home) {
    throw invalidParams('ENS names are looked up on Ethereum. Add that chain in Settings, or enter an address.')
  }
  const view = await openView(home)
  if (!(await hasCode(view, universalResolver))) throw invalidParams(`${home.name} has no ENS. Enter an address.`)
  const resolved = await (home === chain ? resolveHere(view, name) : resolveAcross(view, name, chain))
  if (!resolved) throw invalidParams(`${name} has no address in ENS. Check its spelling.`)
  return resolved
}
