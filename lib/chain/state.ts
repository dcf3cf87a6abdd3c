import { LRUCache } from 'lru-cache'
import { type Address, checksumAddress, type Hex, keccak256, numberToHex } from 'viem'
import { stringify } from '../action/json.ts'
import { bytes, uint256 } from '../action/primitives.ts'
import { z } from '../action/zod.ts'
import type { Block } from './blocks.ts'
import { isLocal } from './chain.ts'
import { type Answer, agree, askAll, conflict, mapAnswers, type Network, unavailable, valuesOf } from './network.ts'
import {
  type AccountState,
  emptyCodeHash,
  emptyRoot,
  FalseProof,
  type Proof,
  type Proven,
  proofSchema,
  readProof,
} from './proofs.ts'

// Reads one account at one block from every RPC: by proof if any serves one, and otherwise by their agreement.

export type Reading = AccountState & { slots: Map<bigint, bigint>; proven: boolean }

/** A block whose header matches its hash. */
export type Anchor = Block & Required<Pick<Block, 'header'>>

/** Hashing a router's code takes longer than running it. */
const codeHashes = new LRUCache<Hex, Hex>({ max: 64, memoMethod: (code) => keccak256(code) })

const word = (slot: bigint) => numberToHex(slot, { size: 32 })

/** EIP-1898. By its number, a block could be another one after a reorg. */
const at = ({ hash }: Block) => ({ blockHash: hash })

/** Each answer's proof, or what is wrong with it. Honest RPCs give the same bytes, which are checked once. */
function checkEach(address: Address, answers: Answer<Proof>[]): Promise<Answer<Proven | FalseProof>[]> {
  const checked = new Map<string, Promise<Proven | FalseProof>>()
  const asFault = (error: unknown) => (error instanceof FalseProof ? error : Promise.reject(error))
  return Promise.all(
    answers.map(async (answer) => {
      if (answer.status !== 'ok') return answer
      const key = answers.length > 1 ? stringify(answer.value) : ''
      const proof = checked.get(key) ?? readProof(address, answer.value).catch(asFault)
      checked.set(key, proof)
      return { ...answer, value: await proof }
    }),
  )
}

export async function provenAccount(network: Network, block: Anchor, address: Address, slots: bigint[]) {
  const whole = proofSchema.refine(
    ({ storageProof }) =>
      storageProof.length === slots.length && slots.every((slot) => storageProof.some(({ key }) => key === slot)),
  )
  const replies = await askAll(network, 'eth_getProof', [address, slots.map(word), at(block)], whole)
  const answers = await checkEach(address, replies)
  const { stateRoot } = block.header
  const roots = new Set(valuesOf(answers).map((proof) => (proof instanceof FalseProof ? undefined : proof.root)))
  const [proof] = valuesOf(answers)
  if (!proof) return undefined
  if (roots.size === 1 && !(proof instanceof FalseProof)) {
    if (proof.root === stateRoot) return proof
    // A developer's node changes state without a new block, and keeps no true root at genesis or on a fork.
    if (isLocal(network.chain)) return undefined
  }
  function say(each: Proven | FalseProof): string {
    if (each instanceof FalseProof) return each.message
    return each.root === stateRoot ? 'Its proof holds.' : `Its proof leads to ${each.root}, not to the state root.`
  }
  const about = `${checksumAddress(address)} at block ${block.number}`
  throw conflict(`An RPC of ${network.chain.name} gave a false proof of ${about}.`, mapAnswers(answers, say))
}

const askCode = (network: Network, block: Block, address: Address) =>
  askAll(network, 'eth_getCode', [address, at(block)], bytes)

async function unprovenAccount(network: Network, block: Block, address: Address, slots: bigint[]): Promise<Reading> {
  const about = `${checksumAddress(address)} at block ${block.number}`
  const agreed = async <Value>(what: string, method: string, params: unknown[], schema: z.ZodType<Value>) =>
    agree(network.chain, `${what} of ${about}`, await askAll(network, method, [address, ...params, at(block)], schema))
  const [balance, nonce, codeHash, ...values] = await Promise.all([
    agreed('the balance', 'eth_getBalance', [], uint256),
    agreed('the nonce', 'eth_getTransactionCount', [], uint256),
    agreed(
      'the code',
      'eth_getCode',
      [],
      bytes.transform((code) => keccak256(code)),
    ),
    ...slots.map(
      async (slot) =>
        [slot, await agreed(`slot ${numberToHex(slot)}`, 'eth_getStorageAt', [word(slot)], uint256)] as const,
    ),
  ])
  return { balance, nonce, codeHash, storageRoot: emptyRoot, slots: new Map(values), proven: false }
}

export type StateReader = {
  account(address: Address, slots: bigint[]): Promise<Reading>
  /** Sends for the code, to save a trip once its hash is known. */
  orderCode(address: Address): void
  code(address: Address, codeHash: Hex): Promise<Hex>
}

const nodeInfo = z.object({ forkConfig: z.object({ forkBlockNumber: z.number().nullish() }) })

/** Until it mines, a local fork passes on its source's proofs, which leave out whatever the developer has changed. */
export async function forkBlocksOf(network: Network): Promise<unknown[]> {
  const answers = isLocal(network.chain) ? await askAll(network, 'anvil_nodeInfo', [], nodeInfo) : []
  return valuesOf(answers).map(({ forkConfig }) => forkConfig.forkBlockNumber)
}

export function stateReader(network: Network, block: Anchor): StateReader {
  let hasProofs = true
  return {
    async account(address, slots) {
      if ((await forkBlocksOf(network)).includes(block.number)) hasProofs = false
      const proof = hasProofs ? await provenAccount(network, block, address, slots) : undefined
      if (proof) return { ...proof, proven: true }
      hasProofs = false
      return unprovenAccount(network, block, address, slots)
    },
    // After the same wait as the proof, so that the two travel together.
    orderCode: (address) => void forkBlocksOf(network).then(() => askCode(network, block, address)),
    async code(address, codeHash) {
      const answers = await askCode(network, block, address)
      const hashes = mapAnswers(answers, (code) => codeHashes.memo(code))
      const about = `${checksumAddress(address)} at block ${block.number}`
      if (valuesOf(hashes).some((hash) => hash !== codeHash)) {
        const say = (hash: Hex) =>
          hash === codeHash
            ? 'Its code has the proven hash.'
            : `Its code has the hash ${hash}, but the proof holds ${codeHash}.`
        throw conflict(`An RPC of ${network.chain.name} gave false code for ${about}.`, mapAnswers(hashes, say))
      }
      const code = valuesOf(answers)[0] ?? (codeHash === emptyCodeHash ? '0x' : undefined)
      if (code === undefined) throw unavailable(network.chain, `the code of ${about}`, answers)
      return code
    },
  }
}
