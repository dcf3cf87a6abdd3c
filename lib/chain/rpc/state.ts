import { verifyMerkleProof } from '@ethereumjs/mpt'
import {
  type Address,
  bytesToHex,
  checksumAddress,
  fromRlp,
  type Hex,
  hexToBytes,
  keccak256,
  numberToHex,
  zeroHash,
} from 'viem'
import { bytes, bytes32, listOf, uint256 } from '../../core/action/primitives.ts'
import { z } from '../../core/action/zod.ts'
import type { Block } from './blocks.ts'
import { isLocal } from './chain.ts'
import { memoize } from './memoize.ts'
import { type Answer, agree, askAll, conflict, mapAnswers, type Network, unavailable, valuesOf } from './network.ts'

// Reads accounts at one block. A value is proven if any RPC serves proofs, and otherwise the RPCs must agree on it.
// In a reply to eth_getProof (EIP-1186), values come from the Merkle proofs, and the plain fields must match them.

export const emptyCodeHash = keccak256('0x')
export const emptyRoot = keccak256('0x80')

/** A trie key has 64 nibbles, so an honest proof has at most 65 nodes. */
const nodes = (min: number) => listOf(bytes, min, 65)

export const proofSchema = z.object({
  accountProof: nodes(1),
  balance: uint256,
  nonce: uint256,
  codeHash: bytes32,
  storageHash: bytes32,
  storageProof: z.array(z.object({ key: uint256, value: uint256, proof: nodes(0).nullable() })),
})

type Proof = z.output<typeof proofSchema>

type AccountState = { nonce: bigint; balance: bigint; codeHash: Hex; storageRoot: Hex }

/** `root` is the state root that the proof leads from, which the caller must compare with the block's. */
type ProvenAccount = AccountState & { root: Hex; slots: Map<bigint, bigint> }

export class FalseProof extends Error {}

const noAccount: AccountState = { nonce: 0n, balance: 0n, codeHash: emptyCodeHash, storageRoot: emptyRoot }

const integer = bytes.transform((hex) => (hex === '0x' ? 0n : BigInt(hex)))
const accountLeaf = z
  .tuple([integer, integer, bytes32, bytes32])
  .transform(([nonce, balance, storageRoot, codeHash]): AccountState => ({ nonce, balance, storageRoot, codeHash }))

const rootOf = ([first]: Hex[]) => (first ? keccak256(first) : emptyRoot)

/** Returns null if the key is proven absent. The library takes the first node as the root, so callers must check it. */
async function leafOf<Leaf>(key: Hex, proof: Hex[], schema: z.ZodType<Leaf>, what: string): Promise<Leaf | null> {
  try {
    const path = proof.map((node) => hexToBytes(node))
    const leaf = await verifyMerkleProof(keccak256(key, 'bytes'), path)
    return leaf && schema.parse(fromRlp(bytesToHex(leaf)))
  } catch {
    throw new FalseProof(`Its proof of ${what} does not hold together.`)
  }
}

function requireSame(what: string, claimed: bigint | Hex, proven: bigint | Hex): void {
  if (claimed !== proven) throw new FalseProof(`It gave ${claimed} as ${what}, but its own proof holds ${proven}.`)
}

async function readSlot(storageRoot: Hex, { key, value, proof }: Proof['storageProof'][number]) {
  const slot = `slot ${numberToHex(key)}`
  const isEmpty = storageRoot === emptyRoot
  if (!isEmpty && rootOf(proof ?? []) !== storageRoot) throw new FalseProof(`Its proof of ${slot} is of other storage.`)
  const proven = isEmpty ? 0n : ((await leafOf(numberToHex(key, { size: 32 }), proof ?? [], integer, slot)) ?? 0n)
  requireSame(slot, value, proven)
  return [key, proven] as const
}

/** What a reply to eth_getProof proves. Throws `FalseProof` if it contradicts itself. */
export async function readProof(address: Address, proof: Proof): Promise<ProvenAccount> {
  const root = rootOf(proof.accountProof)
  const leaf = root === emptyRoot ? null : await leafOf(address, proof.accountProof, accountLeaf, 'the account')
  const account = leaf ?? noAccount
  requireSame('the balance', proof.balance, account.balance)
  requireSame('the nonce', proof.nonce, account.nonce)
  // For an account that does not exist, clients report either a zero hash or the hash of empty data.
  const orEmpty = (hash: Hex, empty: Hex) => (hash === zeroHash ? empty : hash)
  requireSame("the code's hash", orEmpty(proof.codeHash, emptyCodeHash), account.codeHash)
  requireSame('the storage root', orEmpty(proof.storageHash, emptyRoot), account.storageRoot)
  const slots = await Promise.all(proof.storageProof.map((entry) => readSlot(account.storageRoot, entry)))
  return { ...account, root, slots: new Map(slots) }
}

export type AccountReading = AccountState & { slots: Map<bigint, bigint>; proven: boolean }

/** A block whose header matches its hash. */
export type VerifiedBlock = Block & Required<Pick<Block, 'header'>>

const word = (slot: bigint) => numberToHex(slot, { size: 32 })

/** Names a block by its hash (EIP-1898), because after a reorg its number would name a different block. */
const at = ({ hash }: Block) => ({ blockHash: hash })

const accountAt = (address: Address, { number }: Block) => `${checksumAddress(address)} at block ${number}`

/** Verifies each RPC's proof. Honest RPCs return identical proofs, so each distinct proof is verified once. */
function verifyProofs(address: Address, answers: Answer<Proof>[]): Promise<Answer<ProvenAccount | FalseProof>[]> {
  const asFault = (error: unknown) => (error instanceof FalseProof ? error : Promise.reject(error))
  const verify = memoize((proof: Proof) => readProof(address, proof).catch(asFault))
  return Promise.all(
    answers.map(async (answer) => (answer.status === 'ok' ? { ...answer, value: await verify(answer.value) } : answer)),
  )
}

export async function provenAccount(network: Network, block: VerifiedBlock, address: Address, slots: bigint[]) {
  const withEverySlot = proofSchema.refine(
    ({ storageProof }) =>
      storageProof.length === slots.length && slots.every((slot) => storageProof.some(({ key }) => key === slot)),
  )
  const replies = await askAll(network, 'eth_getProof', [address, slots.map(word), at(block)], withEverySlot)
  const answers = await verifyProofs(address, replies)
  const { stateRoot } = block.header
  const roots = new Set(valuesOf(answers).map((proof) => (proof instanceof FalseProof ? undefined : proof.root)))
  const [proof] = valuesOf(answers)
  if (!proof) return undefined
  if (roots.size === 1 && !(proof instanceof FalseProof)) {
    if (proof.root === stateRoot) return proof
    // A development node changes state without mining, and has no valid state root at genesis or when forking.
    if (block.isDevelopment) return undefined
  }
  function describe(each: ProvenAccount | FalseProof): string {
    if (each instanceof FalseProof) return each.message
    return each.root === stateRoot ? 'Its proof holds.' : `Its proof leads to ${each.root}, not to the state root.`
  }
  const message = `An RPC of ${network.chain.name} gave a false proof of ${accountAt(address, block)}.`
  throw conflict(message, mapAnswers(answers, describe))
}

const askCode = (network: Network, block: Block, address: Address) =>
  askAll(network, 'eth_getCode', [address, at(block)], bytes)

const hashedCode = bytes.transform((code) => keccak256(code))

async function unprovenAccount(network: Network, block: Block, address: Address, slots: bigint[]) {
  async function agreed<Value>(what: string, method: string, params: unknown[], schema: z.ZodType<Value>) {
    const answers = await askAll(network, method, [address, ...params, at(block)], schema)
    return agree(network.chain, `${what} of ${accountAt(address, block)}`, answers)
  }
  const readSlot = (slot: bigint) => agreed(`slot ${numberToHex(slot)}`, 'eth_getStorageAt', [word(slot)], uint256)
  const [balance, nonce, codeHash, ...values] = await Promise.all([
    agreed('the balance', 'eth_getBalance', [], uint256),
    agreed('the nonce', 'eth_getTransactionCount', [], uint256),
    agreed('the code', 'eth_getCode', [], hashedCode),
    ...slots.map(async (slot) => [slot, await readSlot(slot)] as const),
  ])
  return { balance, nonce, codeHash, storageRoot: emptyRoot, slots: new Map(values), proven: false }
}

type StateReader = {
  account(address: Address, slots: bigint[]): Promise<AccountReading>
  /** Requests the code before its hash is known, which saves a round trip. */
  prefetchCode(address: Address): void
  code(address: Address, codeHash: Hex): Promise<Hex>
}

const nodeInfo = z.object({ forkConfig: z.object({ forkBlockNumber: z.number().nullish() }) })

/** The blocks at which local anvil nodes forked. Proofs at such a block come from upstream, and omit local edits. */
export async function forkBlocksOf(network: Network): Promise<unknown[]> {
  const answers = isLocal(network.chain) ? await askAll(network, 'anvil_nodeInfo', [], nodeInfo) : []
  return valuesOf(answers).map(({ forkConfig }) => forkConfig.forkBlockNumber)
}

export function stateReader(network: Network, block: VerifiedBlock): StateReader {
  let hasProofs = true
  return {
    async account(address, slots) {
      if ((await forkBlocksOf(network)).includes(block.number)) hasProofs = false
      const proof = hasProofs ? await provenAccount(network, block, address, slots) : undefined
      if (proof) return { ...proof, proven: true }
      hasProofs = false
      return unprovenAccount(network, block, address, slots)
    },
    // Awaits `forkBlocksOf` as `account` does, so that the requests for the code and the proof share a batch.
    prefetchCode: (address) => void forkBlocksOf(network).then(() => askCode(network, block, address)),
    async code(address, codeHash) {
      const answers = await askCode(network, block, address)
      const hashes = mapAnswers(answers, (code) => keccak256(code))
      if (valuesOf(hashes).some((hash) => hash !== codeHash)) {
        const describe = (hash: Hex) =>
          hash === codeHash
            ? 'Its code has the proven hash.'
            : `Its code has the hash ${hash}, but the proof holds ${codeHash}.`
        const message = `An RPC of ${network.chain.name} gave false code for ${accountAt(address, block)}.`
        throw conflict(message, mapAnswers(hashes, describe))
      }
      const code = valuesOf(answers)[0] ?? (codeHash === emptyCodeHash ? '0x' : undefined)
      if (code === undefined) throw unavailable(network.chain, `the code of ${accountAt(address, block)}`, answers)
      return code
    },
  }
}
