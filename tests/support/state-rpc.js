import { json } from 'node:stream/consumers'
import { getMerkleStateProof } from '@ethereumjs/statemanager'
import { createAddressFromString, equalsBytes, KECCAK256_RLP } from '@ethereumjs/util'
import { bytesToHex, hexToBytes, pad, toHex } from 'viem'
import { serve } from './server.js'

/** What a method throws to answer with this code. */
export const rpcError = (code, message, data) => Object.assign(new Error(message), { code, data })

/** A JSON-RPC server on loopback. Each method takes the call's params, and a bigint in its result becomes a quantity. */
export function serveRpc(methods) {
  async function answer({ id, method, params = [] }) {
    try {
      if (!methods[method]) throw rpcError(-32601, `the method ${method} does not exist`)
      return { jsonrpc: '2.0', id, result: (await methods[method](...params)) ?? null }
    } catch ({ code, message, data }) {
      return { jsonrpc: '2.0', id, error: { code: Number.isInteger(code) ? code : -32000, message, data } }
    }
  }
  return serve(async (request, response) => {
    const body = await json(request)
    const reply = await (Array.isArray(body) ? Promise.all(body.map(answer)) : answer(body))
    const text = JSON.stringify(reply, (_, value) => (typeof value === 'bigint' ? toHex(value) : value))
    response.writeHead(200, { 'content-type': 'application/json' }).end(text)
  })
}

/** The methods that read state. `stateAt(block)` gives a MerkleStateManager for a block's tag, number or hash. */
export function stateMethods(stateAt) {
  const at = (address) => createAddressFromString(address)
  const keyOf = (slot) => hexToBytes(pad(slot))
  const accountOf = (address, block) => stateAt(block).getAccount(at(address))
  return {
    eth_getBalance: async (address, block) => (await accountOf(address, block))?.balance ?? 0n,
    eth_getTransactionCount: async (address, block) => (await accountOf(address, block))?.nonce ?? 0n,
    eth_getCode: async (address, block) => bytesToHex(await stateAt(block).getCode(at(address))),
    eth_getStorageAt: async (address, slot, block) =>
      pad(bytesToHex(await stateAt(block).getStorage(at(address), keyOf(slot)))),
    async eth_getProof(address, slots, block) {
      const { storageRoot = KECCAK256_RLP } = (await accountOf(address, block)) ?? {}
      const keys = equalsBytes(storageRoot, KECCAK256_RLP) ? [] : slots.map(keyOf)
      const proof = await getMerkleStateProof(stateAt(block), at(address), keys)
      // The library writes zero as 0x, and is not asked for the slots of empty storage, which have no nodes.
      const quantity = (hex = '0x') => (hex === '0x' ? 0n : BigInt(hex))
      const storageProof = slots.map((key, index) => {
        const { value, proof: nodes = [] } = proof.storageProof[index] ?? {}
        return { key, value: quantity(value), proof: nodes }
      })
      return { ...proof, balance: quantity(proof.balance), nonce: quantity(proof.nonce), storageProof }
    },
  }
}

/** A header of @ethereumjs, under the names that JSON-RPC gives its fields. */
export function rpcHeader({ uncleHash, coinbase, transactionsTrie, receiptTrie, ...same }) {
  return {
    ...same,
    sha3Uncles: uncleHash,
    miner: coinbase,
    transactionsRoot: transactionsTrie,
    receiptsRoot: receiptTrie,
  }
}
