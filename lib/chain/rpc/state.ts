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
import { bytes, bytes32, listOf, uint64, uint256 } from '../../core/action/primitives.ts'
import { z } from '../../core/action/zod.ts'
import { type Block, sharedBlock } from './blocks.ts'
import type { Endpoint } from './endpoint.ts'
import { lacks, noteAbility } from './health.ts'
import { memoize } from './memoize.ts'
import { type Answer, anyOf, askAll, conflict, mapAnswers, type Network, valuesOf } from './network.ts'
import { isOutsideProofWindow } from './reply.ts'

// Proves accounts against a block's state root. In a reply to eth_getProof (EIP-1186), values come from the Merkle
// proofs, and the plain fields must match them.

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

export type AccountState = { nonce: bigint; balance: bigint; codeHash: Hex; storageRoot: Hex }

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

/** A block whose header matches its hash. */
export type VerifiedBlock = Block & Required<Pick<Block, 'header'>>

const word = (slot: bigint) => numberToHex(slot, { size: 32 })

export const accountAt = (address: Address, { number }: Block) => `${checksumAddress(address)} at block ${number}`

/** Verifies each RPC's proof. Honest RPCs return identical proofs, so each distinct proof is verified once. */
function verifyProofs(address: Address, answers: Answer<Proof>[]): Promise<Answer<ProvenAccount | FalseProof>[]> {
  const asFault = (error: unknown) => (error instanceof FalseProof ? error : Promise.reject(error))
  const verify = memoize((proof: Proof) => readProof(address, proof).catch(asFault))
  return Promise.all(
    answers.map(async (answer) => (answer.status === 'ok' ? { ...answer, value: await verify(answer.value) } : answer)),
  )
}

const proofOf = (slots: bigint[]) =>
  proofSchema.refine(
    ({ storageProof }) =>
      storageProof.length === slots.length && slots.every((slot) => storageProof.some(({ key }) => key === slot)),
  )

function falseProof({ chain }: Network, of: string, answers: Answer<ProvenAccount | FalseProof>[], root?: Hex) {
  function describe(each: ProvenAccount | FalseProof): string {
    if (each instanceof FalseProof) return each.message
    return each.root === root ? 'Its proof holds.' : `Its proof leads to ${each.root}, not to the state root.`
  }
  return conflict(`An RPC of ${chain.name} gave a false proof of ${of}.`, mapAnswers(answers, describe))
}

const olderProofs = 'proofs of older blocks'

/** An RPC that proves only its newest block, and has moved past this one. */
const hasMovedOn = ({ health }: Endpoint, { number }: Block) =>
  lacks(health, olderProofs) && (health.highest ?? 0) > number

/** The account as proven at the block, unless no RPC gives a proof. A false proof is a conflict. */
export async function provenAccount(
  network: Network,
  block: VerifiedBlock,
  address: Address,
  slots: bigint[],
  ask = anyOf(network.endpoints),
) {
  // The block is named by its hash (EIP-1898), because after a reorg its number would name a different block.
  const params = [address, slots.map(word), { blockHash: block.hash }]
  const replies = await ask('eth_getProof', params, proofOf(slots), { skips: (each) => hasMovedOn(each, block) })
  for (const { name, health } of network.endpoints) {
    if (replies.some((reply) => reply.from === name && isOutsideProofWindow(reply)))
      noteAbility(health, olderProofs, false)
  }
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
  throw falseProof(network, accountAt(address, block), answers, stateRoot)
}

/** Where to look for a proof's block. The RPC may have moved on since, or its newest backend may not have been seen. */
const around = (number: number) => [0, -1, -2, -3, -4, 1, 2].map((offset) => number + offset)

/**
 * The account as proven at the newest block, for RPCs that prove no other. A proof does not say which block it is of,
 * so its root is looked for among the headers that every RPC has, from `block` on.
 */
export async function laterProof(
  network: Network,
  block: Block,
  address: Address,
  slots: bigint[],
  ask: ReturnType<typeof anyOf>,
): Promise<ProvenAccount | undefined> {
  if (block.isDevelopment) return undefined
  const skips = ({ health }: Endpoint) => lacks(health, 'eth_getProof')
  const replies = await ask('eth_getProof', [address, slots.map(word), 'latest'], proofOf(slots), { skips })
  const answers = await verifyProofs(address, replies)
  const [proof] = valuesOf(answers)
  if (!proof) return undefined
  if (proof instanceof FalseProof) throw falseProof(network, checksumAddress(address), answers)
  const endpoints = network.endpoints.filter(({ name }) => name === answers.at(-1)?.from)
  // The root is the key of the reply cache, so that proofs of one block share one look at the newest block's number.
  await askAll({ ...network, endpoints }, 'eth_blockNumber', [], uint64, { fresh: proof.root })
  for (const number of endpoints.flatMap(({ health }) => around(health.highest ?? block.number))) {
    if (number >= block.number && (await sharedBlock(network, number))?.header?.stateRoot === proof.root) return proof
  }
  return undefined
}
