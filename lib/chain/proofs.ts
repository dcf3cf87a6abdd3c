import { verifyMerkleProof } from '@ethereumjs/mpt'
import { LRUCache } from 'lru-cache'
import { type Address, bytesToHex, fromRlp, type Hex, hexToBytes, keccak256, numberToHex, zeroHash } from 'viem'
import { bytes, bytes32, listOf, uint256 } from '../action/primitives.ts'
import { z } from '../action/zod.ts'

// EIP-1186. Only what the Merkle proofs hold is believed, and what the reply claims beside them must match it.

export const emptyCodeHash = keccak256('0x')
export const emptyRoot = keccak256('0x80')

/** A path has 64 nibbles, so no honest proof is longer. */
const nodes = (min: number) => listOf(bytes, min, 65)

export const proofSchema = z.object({
  accountProof: nodes(1),
  balance: uint256,
  nonce: uint256,
  codeHash: bytes32,
  storageHash: bytes32,
  storageProof: z.array(z.object({ key: uint256, value: uint256, proof: nodes(0).nullable() })),
})

export type Proof = z.output<typeof proofSchema>

export type AccountState = { nonce: bigint; balance: bigint; codeHash: Hex; storageRoot: Hex }

/** `root` is the state root that the proof leads from, which the caller must compare with the block's. */
export type Proven = AccountState & { root: Hex; slots: Map<bigint, bigint> }

export class FalseProof extends Error {}

const noAccount: AccountState = { nonce: 0n, balance: 0n, codeHash: emptyCodeHash, storageRoot: emptyRoot }

const integer = bytes.transform((hex) => (hex === '0x' ? 0n : BigInt(hex)))
const accountLeaf = z
  .tuple([integer, integer, bytes32, bytes32])
  .transform(([nonce, balance, storageRoot, codeHash]): AccountState => ({ nonce, balance, storageRoot, codeHash }))

/** The proofs of one trie share its upper nodes. */
const nodeHashes = new LRUCache<Hex, Hex>({
  maxSize: 2 ** 20,
  sizeCalculation: (_, node) => node.length,
  memoMethod: (node) => keccak256(node),
})

const rootOf = ([first]: Hex[]) => (first ? nodeHashes.memo(first) : emptyRoot)

/** The library follows the path from the first node, whatever that is. Null is a proof of absence. */
async function leafOf<Leaf>(key: Hex, proof: Hex[], schema: z.ZodType<Leaf>, what: string): Promise<Leaf | null> {
  try {
    const leaf = await verifyMerkleProof(
      keccak256(key, 'bytes'),
      proof.map((node) => hexToBytes(node)),
      { useKeyHashingFunction: (node) => hexToBytes(nodeHashes.memo(bytesToHex(node))) },
    )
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
export async function readProof(address: Address, proof: Proof): Promise<Proven> {
  const root = rootOf(proof.accountProof)
  const leaf = root === emptyRoot ? null : await leafOf(address, proof.accountProof, accountLeaf, 'the account')
  const account = leaf ?? noAccount
  requireSame('the balance', proof.balance, account.balance)
  requireSame('the nonce', proof.nonce, account.nonce)
  // Clients give either zeros or the hash of nothing for an account that does not exist.
  const orEmpty = (hash: Hex, empty: Hex) => (hash === zeroHash ? empty : hash)
  requireSame("the code's hash", orEmpty(proof.codeHash, emptyCodeHash), account.codeHash)
  requireSame('the storage root', orEmpty(proof.storageHash, emptyRoot), account.storageRoot)
  const slots = await Promise.all(proof.storageProof.map((entry) => readSlot(account.storageRoot, entry)))
  return { ...account, root, slots: new Map(slots) }
}
