import { gunzipSync } from 'node:zlib'
import { createBlock } from '@ethereumjs/block'
import { createCustomCommon, Mainnet } from '@ethereumjs/common'
import { MerklePatriciaTrie } from '@ethereumjs/mpt'
import { MerkleStateManager } from '@ethereumjs/statemanager'
import { createFeeMarket1559Tx, createTxFromRLP } from '@ethereumjs/tx'
import { Account, createAddressFromString, MapDB } from '@ethereumjs/util'
import { createVM, runTx } from '@ethereumjs/vm'
import { bytesToHex, hexToBytes, keccak256, pad, parseGwei, toHex } from 'viem'
import { rpcError, rpcHeader, serveRpc, stateMethods } from './state-rpc.js'

// Anvil cannot run Amsterdam, and Hardhat lacks its gas prices. This node runs @ethereumjs as it is published, with none
// of the wallet's code, and tests/scenarios/amsterdam.test.js checks it against the EIPs' figures. It is stricter than
// the EIP in one way: state gas that an inner call gives back cannot then pay for execution.

const [gasLimit, baseFeePerGas, tip] = [60_000_000n, parseGwei('1'), parseGwei('0.1')]
/** What geth gives a call by default. */
const rpcGasCap = 50_000_000n
const coinbase = '0x00000000000000000000000000000000c014ba5e'

async function writeAccounts(state, accounts) {
  for (const [name, { nonce, balance, code, storage, stateDiff = storage }] of Object.entries(accounts)) {
    const address = createAddressFromString(name)
    const account = (await state.getAccount(address)) ?? new Account()
    Object.assign(account, { nonce: BigInt(nonce ?? account.nonce), balance: BigInt(balance ?? account.balance) })
    await state.putAccount(address, account)
    if (code) await state.putCode(address, hexToBytes(code))
    for (const [slot, value] of Object.entries(stateDiff ?? {})) {
      await state.putStorage(address, hexToBytes(pad(slot)), hexToBytes(pad(value)))
    }
  }
}

function resultOf({ execResult: { exceptionError, returnValue, logs = [] }, totalGasSpent }) {
  const toLog = ([address, topics, data]) => ({
    address: bytesToHex(address),
    topics: topics.map((topic) => bytesToHex(topic)),
    data: bytesToHex(data),
  })
  const status = exceptionError ? 0n : 1n
  return { status, returnData: bytesToHex(returnValue), gasUsed: totalGasSpent, logs: logs.map(toLog) }
}

const invalidities = [
  [/INTRINSIC_GAS_TOO_LOW/, -38013, 'intrinsic gas too low'],
  [/enough funds/, -38014, 'insufficient funds'],
  [/higher gas limit than the block/, -38015, 'block gas limit reached'],
]

function asRpcError(error) {
  const [, code, message] = invalidities.find(([words]) => words.test(error.message)) ?? []
  throw code ? rpcError(code, message) : error
}

/**
 * A node under Amsterdam's rules, whose first block has the state of `chain`, an anvil. It mines each transaction as it
 * comes unless `automine` is set to false, and checks neither nonces in its pool nor the fees of a replacement.
 */
export async function startAmsterdamNode(chain) {
  const common = createCustomCommon({ chainId: chain.id }, Mainnet, { hardfork: 'amsterdam' })
  const db = new MapDB()
  const stateOf = (root) =>
    new MerkleStateManager({ common, trie: new MerklePatriciaTrie({ db, root, useKeyHashing: true }) })
  const blocks = []
  const mined = new Map()
  let pool = []

  function blockAt(tag = 'latest') {
    const name = tag.blockHash ?? tag
    if (!name.startsWith('0x')) return blocks.at(-1)
    return name.length === 66 ? blocks.find(({ hash }) => hash === name) : blocks[Number(name)]
  }

  function stateAt(tag) {
    if (!blockAt(tag)) throw rpcError(-32000, 'header not found')
    return stateOf(hexToBytes(blockAt(tag).stateRoot))
  }

  function blockAfter(parent, fields) {
    const number = blocks.indexOf(parent) + 1
    const timestamp = Math.max(Math.floor(Date.now() / 1000), Number(parent?.timestamp ?? 0) + 1)
    const header = {
      number,
      slotNumber: number,
      timestamp,
      parentHash: parent?.hash,
      gasLimit,
      baseFeePerGas,
      coinbase,
    }
    return createBlock({ header: { ...header, ...fields } }, { common, skipConsensusFormatValidation: true })
  }

  async function seal(state, fields, transactions) {
    const { header } = blockAfter(blocks.at(-1), { ...fields, stateRoot: await state.getStateRoot() })
    blocks.push({ ...rpcHeader(header.toJSON()), hash: bytesToHex(header.hash()), transactions })
    return blocks.at(-1)
  }

  async function simulate(tag, { blockOverrides = {}, stateOverrides = {}, calls }) {
    const stateManager = stateAt(tag)
    await writeAccounts(stateManager, stateOverrides)
    const { time, feeRecipient = coinbase, prevRandao, baseFeePerGas = 0n } = blockOverrides
    const fields = { coinbase: feeRecipient, mixHash: prevRandao, baseFeePerGas, ...(time && { timestamp: time }) }
    const [vm, block] = [await createVM({ common, stateManager }), blockAfter(blockAt(tag), fields)]
    const results = []
    for (const { from = coinbase, gas = rpcGasCap, input, data = input, ...call } of calls) {
      const unsigned = createFeeMarket1559Tx({ ...call, data, gasLimit: gas }, { common, freeze: false })
      const tx = Object.assign(unsigned, {
        isSigned: () => true,
        getSenderAddress: () => createAddressFromString(from),
      })
      results.push(resultOf(await runTx(vm, { tx, block, skipNonce: true }).catch(asRpcError)))
    }
    return results
  }

  async function mineNow() {
    const [stateManager, waiting] = [stateAt('latest'), pool]
    const [vm, block] = [await createVM({ common, stateManager }), blockAfter(blocks.at(-1))]
    const results = []
    for (const { tx } of waiting) results.push(resultOf(await runTx(vm, { tx, block })))
    const hashes = waiting.map(({ hash }) => hash)
    const { number: blockNumber, hash: blockHash } = await seal(
      stateManager,
      { timestamp: block.header.timestamp },
      hashes,
    )
    for (const [index, { tx, hash: transactionHash }] of waiting.entries()) {
      const place = { blockNumber, blockHash, transactionHash }
      const effectiveGasPrice = baseFeePerGas + tx.getEffectivePriorityFee(baseFeePerGas)
      const logs = results[index].logs.map((log) => ({ ...log, ...place }))
      mined.set(transactionHash, { tx, receipt: { ...results[index], ...place, effectiveGasPrice, logs } })
    }
    pool = pool.filter((each) => !waiting.includes(each))
  }

  let mining = Promise.resolve()
  function mine() {
    mining = mining.then(mineNow)
    return mining
  }

  const sender = (tx) => tx.getSenderAddress().toString()
  const node = { automine: true, mine, simulate, minedAs: (hash) => mined.get(hash) }

  async function sendRaw(raw) {
    const [tx, hash] = [createTxFromRLP(hexToBytes(raw), { common }), keccak256(raw)]
    if (tx.gasLimit < tx.getIntrinsicGas()) throw rpcError(-32000, 'intrinsic gas too low')
    if (mined.has(hash) || pool.some((each) => each.hash === hash)) throw rpcError(-32000, 'already known')
    pool = [...pool.filter((each) => sender(each.tx) !== sender(tx) || each.tx.nonce !== tx.nonce), { tx, hash }]
    if (node.automine) await mine()
    return hash
  }

  function transactionByHash(hash) {
    const { tx, receipt } = mined.get(hash) ?? pool.find((each) => each.hash === hash) ?? {}
    return (
      tx && { ...tx.toJSON(), hash, from: sender(tx), input: bytesToHex(tx.data), blockNumber: receipt?.blockNumber }
    )
  }

  function logsOf({ blockHash, address, topics: [event] }) {
    const addresses = address.map((each) => each.toLowerCase())
    const logs = blockAt(blockHash).transactions.flatMap((hash) => mined.get(hash).receipt.logs)
    return logs.filter((log) => addresses.includes(log.address) && log.topics[0] === event)
  }

  const dump = JSON.parse(gunzipSync(hexToBytes(await chain.rpc('anvil_dumpState'))))
  const genesis = stateOf(undefined)
  await writeAccounts(genesis, dump.accounts)
  await seal(genesis, {}, [])

  const server = await serveRpc({
    ...stateMethods(stateAt),
    eth_chainId: () => toHex(chain.id),
    eth_blockNumber: () => blocks.at(-1).number,
    eth_getBlockByNumber: (tag) => blockAt(tag),
    eth_maxPriorityFeePerGas: () => tip,
    eth_simulateV1: async ({ blockStateCalls: [block] }, tag) => [{ calls: await simulate(tag, block) }],
    async eth_call(call, tag, stateOverrides) {
      const [{ status, returnData }] = await simulate(tag, { stateOverrides, calls: [call] })
      if (!status) throw rpcError(3, 'execution reverted', returnData)
      return returnData
    },
    eth_sendRawTransaction: sendRaw,
    eth_getTransactionByHash: transactionByHash,
    eth_getTransactionReceipt: (hash) => mined.get(hash)?.receipt,
    eth_getLogs: logsOf,
  })
  return Object.assign(node, server, { sendRaw })
}
