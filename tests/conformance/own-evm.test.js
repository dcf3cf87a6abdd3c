import { createBlockHeaderFromRLP } from '@ethereumjs/block'
import { createCustomCommon, Mainnet } from '@ethereumjs/common'
import { MerklePatriciaTrie } from '@ethereumjs/mpt'
import { MerkleStateManager, SimpleStateManager } from '@ethereumjs/statemanager'
import { createTxFromRLP } from '@ethereumjs/tx'
import { Account, createAddressFromString, MapDB, unpadBytes, ValueEncoding } from '@ethereumjs/util'
import { runTx } from '@ethereumjs/vm'
import { bytesToHex, hexToBytes, keccak256 } from 'viem'
import { describe, expect, onTestFinished, test } from 'vitest'
import { blockAt } from '../../lib/chain/rpc/blocks.ts'
import { checkHeader } from '../../lib/chain/rpc/header.ts'
import { emptyCodeHash } from '../../lib/chain/rpc/state.ts'
import { limits } from '../../lib/chain/simulate/evm/budget.ts'
import { execute, openMachine } from '../../lib/chain/simulate/evm/machine.ts'
import { opcodes, requirePlainCode } from '../../lib/chain/simulate/evm/rules.ts'
import { stateReader } from '../../lib/chain/simulate/evm/state-reader.ts'
import { ownEvm } from '../../lib/chain/simulate/evm/witness.ts'
import { Abstention } from '../../lib/chain/simulate/witness.ts'
import { rpcHeader, serveRpc, stateMethods } from '../support/state-rpc.js'
import { networkOf } from '../unit/simulate/support.js'
import { blocks, callOf, runIn } from './prestate.js'

// The wallet's own EVM runs real mainnet transactions, and must give the status, gas and logs recorded for each.
// It abstains on none of them.

/**
 * How many transactions of each block read nothing that an earlier one had changed. `own` counts those that the wallet
 * could have made, and `signed` the others.
 */
const runnableCounts = {
  24628607: { own: 31, signed: 0 },
  24628608: { own: 52, signed: 0 },
  24647140: { own: 40, signed: 3 },
  25229957: { own: 71, signed: 5 },
}

const commonOf = (hardfork) => createCustomCommon({ chainId: 1 }, Mainnet, { hardfork, customCrypto: { kzg: {} } })

const asRecorded = ({ status, gasUsed, logs }) => ({
  status: Number(status),
  gasUsed: Number(gasUsed),
  logs: logs.map((log) => ({ ...log, address: log.address.toLowerCase() })),
})

async function stateOf({ codes }, { prestate }, rules) {
  const state = new SimpleStateManager()
  for (const [name, { balance, nonce, codeHash, storage }] of Object.entries(prestate)) {
    const address = createAddressFromString(name)
    if (BigInt(balance) > 0n || nonce > 0 || codeHash)
      await state.putAccount(address, new Account(BigInt(nonce), BigInt(balance)))
    if (codeHash) await state.putCode(address, hexToBytes(codes[codeHash]))
    for (const [slot, value] of Object.entries(storage))
      await state.putStorage(address, hexToBytes(slot), unpadBytes(hexToBytes(value)))
  }
  const getCode = state.getCode.bind(state)
  state.getCode = async (address) => {
    const code = await getCode(address)
    requirePlainCode(rules, address.toString(), code)
    return code
  }
  return state
}

/** Runs a transaction that the wallet could not have made, on the same guarded VM. */
async function runSigned(setup, run, raw) {
  const { vm, block } = await openMachine(setup, run, setup.parent.baseFee)
  const tx = createTxFromRLP(hexToBytes(raw), { common: commonOf(setup.rules.fork) })
  const { execResult, totalGasSpent } = await runTx(vm, { tx, block })
  const logs = (execResult.logs ?? []).map(([address, topics, data]) => ({
    address: bytesToHex(address),
    topics: topics.map((topic) => bytesToHex(topic)),
    data: bytesToHex(data),
  }))
  return { status: !execResult.exceptionError, gasUsed: totalGasSpent, logs }
}

const parentHeaderOf = ({ witness }) =>
  witness &&
  rpcHeader(createBlockHeaderFromRLP(hexToBytes(witness.parentHeader), { common: commonOf('osaka') }).toJSON())

/** The result from the transaction's prestate, or the cause of an abstention. */
async function fromPrestate(block, transaction) {
  const { number, header, hardfork } = block
  const rules = { fork: hardfork, foreignOpcodes: [opcodes.BLOBBASEFEE], hasSameGas: true }
  const call = callOf(transaction)
  const run = runIn(block, { number: number - 1, hash: header.parentHash, header: parentHeaderOf(block) ?? {} }, [call])
  const state = await stateOf(block, transaction, rules)
  const setup = { chainId: 1, rules, parent: run.block, limits, state, tick() {}, adjustGas: (gas) => gas }
  try {
    return asRecorded(call ? (await execute(setup, run))[0] : await runSigned(setup, run, transaction.raw))
  } catch (error) {
    if (error instanceof Abstention) return error.message
    throw error
  }
}

const expectRecorded = ({ number }, { index, result }, given) =>
  expect.soft(given, `${number}/${index}`).toEqual(result)

test('the corpus has 861 transactions, and four blocks with proofs', () => {
  expect(blocks.flatMap(({ transactions }) => transactions)).toHaveLength(861)
  expect(blocks.filter(({ witness }) => witness).map(({ hardfork }) => hardfork)).toEqual(Array(4).fill('osaka'))
})

describe.each(blocks)('block $number', (block) => {
  const { number, header, codes, witness, transactions } = block

  test('has a header that matches its hash', () => {
    expect(checkHeader(rpcHeader(header), header.hash)).toMatchObject({ stateRoot: header.stateRoot })
  })

  test('gives each recorded result from its prestate', async () => {
    for (const transaction of transactions) expectRecorded(block, transaction, await fromPrestate(block, transaction))
  })

  if (!witness) return

  /** An RPC that has only the parent's real header and trie nodes. Its access list is what the transaction read. */
  async function startParentRpc(current) {
    const parent = { ...parentHeaderOf(block), hash: header.parentHash }
    const db = new MapDB(new Map(witness.nodes.map((node) => [keccak256(node).slice(2), hexToBytes(node)])))
    const trie = { db, root: hexToBytes(parent.stateRoot), useKeyHashing: true, valueEncoding: ValueEncoding.Bytes }
    const stateAt = () => new MerkleStateManager({ trie: new MerklePatriciaTrie(trie) })
    const rpc = await serveRpc({
      ...stateMethods(stateAt),
      eth_getBlockByNumber: () => parent,
      eth_getCode: async (address) => {
        const account = await stateAt().getAccount(createAddressFromString(address))
        return !account || bytesToHex(account.codeHash) === emptyCodeHash ? '0x' : codes[bytesToHex(account.codeHash)]
      },
      eth_createAccessList: () => ({
        accessList: Object.entries(current().prestate).map(([address, { storage }]) => ({
          address,
          storageKeys: Object.keys(storage),
        })),
      }),
    })
    onTestFinished(() => rpc.stop())
    return rpc
  }

  /** Whether the proofs give all that the transaction read. Every transaction pays the coinbase, so its balance and nonce are left out. */
  async function isOnParentState(reader, { from, prestate }) {
    const matches = Object.entries(prestate).map(
      async ([address, { balance, nonce, codeHash = emptyCodeHash, storage }]) => {
        const [proven] = await reader.accounts([{ address, slots: Object.keys(storage).map(BigInt) }])
        expect(proven.proven).toBe(true)
        const isPaidOnly = address === header.coinbase && address !== from
        return (
          (isPaidOnly || (proven.balance === BigInt(balance) && proven.nonce === BigInt(nonce))) &&
          proven.codeHash === codeHash &&
          Object.entries(storage).every(([slot, value]) => proven.slots.get(BigInt(slot)) === BigInt(value))
        )
      },
    )
    return (await Promise.all(matches)).every(Boolean)
  }

  test("gives them on its parent's true proofs", async () => {
    let transaction
    const rpc = await startParentRpc(() => transaction)
    const open = () => networkOf([rpc], { id: 1, remote: true })
    const parent = await blockAt(open(), number - 1)
    expect(parent).toMatchObject({ hash: header.parentHash, header: expect.any(Object) })
    const counts = { own: 0, signed: 0 }
    for (transaction of transactions) {
      const [network, call] = [open(), callOf(transaction)]
      if (!(await isOnParentState(stateReader(network, parent), transaction))) continue
      // The proofs have just given this transaction's prestate, on which the test above runs it.
      counts[call ? 'own' : 'signed'] += 1
      if (!call) continue
      const result = await ownEvm(network).run(runIn(block, parent, [call]))
      expectRecorded(block, transaction, result.proven ? asRecorded(result.results[0]) : (result.cause ?? result))
    }
    expect(counts).toEqual(runnableCounts[number])
  })
})
