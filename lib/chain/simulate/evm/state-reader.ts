import { type Address, type Hex, keccak256, numberToHex, zeroHash } from 'viem'
import { bytes, uint256 } from '../../../core/action/primitives.ts'
import { z } from '../../../core/action/zod.ts'
import type { Block } from '../../rpc/blocks.ts'
import { isLocal } from '../../rpc/chain.ts'
import { agree, anyOf, askAll, conflict, mapAnswers, type Network, unavailable, valuesOf } from '../../rpc/network.ts'
import { type AccountState, accountAt, emptyCodeHash, emptyRoot, laterProof, provenAccount } from '../../rpc/state.ts'
import { wordOf } from '../../rpc/tokens.ts'
import { accountQuery, agreedSnapshot, askProbe, codeHashIn, type Query, queryKey } from '../probe.ts'

// Reads accounts at one block for the own EVM. A value is proven if any RPC serves proofs, and otherwise the RPCs must
// agree on it.

export type AccountReading = AccountState & {
  address: Address
  slots: Map<bigint, bigint>
  /** Whether all of its storage is known to be empty. */
  hasNoStorage: boolean
  proven: boolean
  /** Set if only its balance lacks a proof. */
  provenButBalance?: boolean
}

export type Wanted = { address: Address; slots: bigint[] }

const nodeInfo = z.object({ forkConfig: z.object({ forkBlockNumber: z.number().nullish() }) })

/** The blocks at which local anvil nodes forked. Proofs at such a block come from upstream, and omit local edits. */
export async function forkBlocksOf(network: Network): Promise<unknown[]> {
  const answers = isLocal(network.chain) ? await askAll(network, 'anvil_nodeInfo', [], nodeInfo) : []
  return valuesOf(answers).map(({ forkConfig }) => forkConfig.forkBlockNumber)
}

/** Code that returns the storage slot that its calldata names. It stands in for a contract's own while that is read. */
const slotReader = '0x6000355460005260206000f3'
const slotQuery = (to: Address, slot: bigint): Query => ({ to, data: numberToHex(slot, { size: 32 }) })

/** Two calls read every balance, code hash and slot. The EVM cannot read a nonce, so each of those takes a call. */
async function agreedAccounts(network: Network, block: Block, wanted: Wanted[]): Promise<AccountReading[]> {
  const at = { blockHash: block.hash }
  async function probe(what: string, queries: Query[], overrides?: object) {
    if (queries.length === 0) return new Map<string, Hex>()
    const outputs = await askProbe(network, queries, at, { overrides, gas: 25_000_000n })
    return agreedSnapshot(network, `${what} at block ${block.number}`, queries, outputs)
  }
  async function nonceOf({ address }: Wanted) {
    const answers = await askAll(network, 'eth_getTransactionCount', [address, at], uint256)
    return agree(network.chain, `the nonce of ${accountAt(address, block)}`, answers)
  }
  const slotQueries = wanted.flatMap(({ address, slots }) => slots.map((slot) => slotQuery(address, slot)))
  const [accounts, stored, nonces] = await Promise.all([
    probe(
      'balances and code',
      wanted.map(({ address }) => accountQuery(address)),
    ),
    probe('storage', slotQueries, Object.fromEntries(slotQueries.map(({ to }) => [to, { code: slotReader }]))),
    Promise.all(wanted.map(nonceOf)),
  ])
  return wanted.map(({ address, slots }, index) => {
    const [nonce = 0n, hash] = [nonces[index], codeHashIn(accounts, address)]
    const codeHash = hash === zeroHash ? emptyCodeHash : hash
    const valueIn = (slot: bigint) => wordOf(stored.get(queryKey(slotQuery(address, slot))) ?? '0x') ?? 0n
    return {
      address,
      nonce,
      codeHash,
      balance: wordOf(accounts.get(queryKey(accountQuery(address))) ?? '0x') ?? 0n,
      storageRoot: emptyRoot,
      slots: new Map(slots.map((slot) => [slot, valueIn(slot)])),
      // An account with no nonce and no code cannot have any storage.
      hasNoStorage: nonce === 0n && codeHash === emptyCodeHash,
      proven: false,
    }
  })
}

/** Values on which the RPCs agree at the block count as proven if a block just after it proves the same values. */
function withLaterProof(reading: AccountReading, later?: AccountState & Pick<AccountReading, 'slots'>): AccountReading {
  const isSame =
    later?.nonce === reading.nonce &&
    later.codeHash === reading.codeHash &&
    [...reading.slots].every(([slot, value]) => later.slots.get(slot) === value)
  return isSame ? { ...reading, proven: later.balance === reading.balance, provenButBalance: true } : reading
}

export type StateReader = {
  accounts(wanted: Wanted[]): Promise<AccountReading[]>
  /** Requests the code before its hash is known, which saves a round trip. */
  prefetchCode(address: Address): void
  code(address: Address, codeHash: Hex): Promise<Hex>
}

/** A false answer from an RPC is reported in preference to a read that only went unanswered. */
export async function allOrConflict<Value>(reads: Promise<Value>[]): Promise<Value[]> {
  const errors = (await Promise.allSettled(reads)).flatMap((each) => (each.status === 'rejected' ? [each.reason] : []))
  if (errors.length > 0) throw errors.find((error) => error?.reason === 'PROVIDER_CONFLICT') ?? errors[0]
  return Promise.all(reads)
}

export function stateReader(network: Network, block: Block): StateReader {
  // Proofs and code check themselves, so one RPC is enough. A development node's proofs may not, so all are compared.
  const askAny = anyOf(network.endpoints)
  const ask: typeof askAny = block.isDevelopment ? (...call) => askAll(network, ...call) : askAny
  const askedCode = new Map<Address, ReturnType<typeof askAny<Hex>>>()
  const { header } = block
  let hasProofs = true

  function askCode(address: Address) {
    const asked = askedCode.get(address) ?? ask('eth_getCode', [address, { blockHash: block.hash }], bytes)
    askedCode.set(address, asked)
    return asked
  }

  async function unproven(wanted: Wanted[]): Promise<AccountReading[]> {
    const proving = header ? wanted.map(({ address, slots }) => laterProof(network, block, address, slots, askAny)) : []
    const reading = agreedAccounts(network, block, wanted)
    await allOrConflict<unknown>([reading, ...proving])
    const later = await Promise.all(proving)
    return (await reading).map((each, index) => withLaterProof(each, later[index]))
  }

  return {
    async accounts(wanted) {
      if ((await forkBlocksOf(network)).includes(block.number)) hasProofs = false
      async function prove({ address, slots }: Wanted): Promise<AccountReading | undefined> {
        const proof =
          header && hasProofs ? await provenAccount(network, { ...block, header }, address, slots, ask) : undefined
        return proof && { ...proof, address, hasNoStorage: proof.storageRoot === emptyRoot, proven: true }
      }
      const proofs = await allOrConflict(wanted.map(prove))
      const rest = wanted.filter((_, index) => !proofs[index])
      if (rest.length > 0 && rest.length === wanted.length) hasProofs = false
      return [...proofs.filter((proof) => proof !== undefined), ...(await unproven(rest))]
    },
    // Awaits `forkBlocksOf` as `accounts` does, so that the requests for the code and the proof share a batch.
    prefetchCode: (address) => void forkBlocksOf(network).then(() => askCode(address)),
    async code(address, codeHash) {
      if (codeHash === emptyCodeHash) return '0x'
      const answers = await askCode(address)
      const hashes = mapAnswers(answers, (code) => keccak256(code))
      if (valuesOf(hashes).some((hash) => hash !== codeHash)) {
        const describe = (hash: Hex) =>
          hash === codeHash
            ? 'Its code has the proven hash.'
            : `Its code has the hash ${hash}, but the proof holds ${codeHash}.`
        const message = `An RPC of ${network.chain.name} gave false code for ${accountAt(address, block)}.`
        throw conflict(message, mapAnswers(hashes, describe))
      }
      const [code] = valuesOf(answers)
      if (code === undefined) throw unavailable(network.chain, `the code of ${accountAt(address, block)}`, answers)
      return code
    },
  }
}
