import { recoverAddress } from 'viem'
import { browser } from 'wxt/browser'
import { bytes } from '../../action/primitives.ts'
import { codes, invalidParams, RpcError } from '../../action/rpc-error.ts'
import { z } from '../../action/zod.ts'
import { askFirst, openNetwork } from '../../chain/network.ts'
import { parsePersonalMessage, payloadDigest } from '../../decode/payload.ts'
import { type Method, method } from '../caller.ts'

/** A list of what may pass, not of what may not: a development node also signs, mines and rewrites its state. */
const passedOn = `
  eth_blobBaseFee eth_blockNumber eth_call eth_createAccessList eth_estimateGas eth_feeHistory eth_gasPrice
  eth_getBalance eth_getBlockByHash eth_getBlockByNumber eth_getBlockReceipts eth_getBlockTransactionCountByHash
  eth_getBlockTransactionCountByNumber eth_getCode eth_getFilterChanges eth_getFilterLogs eth_getLogs eth_getProof
  eth_getStorageAt eth_getTransactionByBlockHashAndIndex eth_getTransactionByBlockNumberAndIndex
  eth_getTransactionByHash eth_getTransactionCount eth_getTransactionReceipt eth_getUncleCountByBlockHash
  eth_getUncleCountByBlockNumber eth_maxPriorityFeePerGas eth_newBlockFilter eth_newFilter eth_simulateV1
  eth_syncing eth_uninstallFilter net_listening`
  .trim()
  .split(/\s+/)

const passOn = (name: string) =>
  method(z.array(z.unknown()), async ({ chain }, params) => {
    const reply = await askFirst(openNetwork(chain), name, params)
    if (reply.status === 'ok') return reply.value
    if (reply.status === 'error') throw new RpcError(reply.code, reply.message, reply.data)
    throw new RpcError(codes.chainDisconnected, `No RPC of ${chain.name} answered: ${reply.message}.`)
  })

export const nodeMethods: Record<string, Method> = Object.fromEntries(passedOn.map((name) => [name, passOn(name)]))

export const readMethods: Record<string, Method> = {
  ...nodeMethods,
  web3_clientVersion: async () => `Countersign/${browser.runtime.getManifest().version}`,
  personal_ecRecover: method(z.tuple([z.string(), bytes], z.unknown()), async (_, [message, signature]) => {
    const hash = payloadDigest(parsePersonalMessage(message))
    const signer = await recoverAddress({ hash, signature }).catch(() => {
      throw invalidParams('params[1]: is not a valid signature')
    })
    return signer.toLowerCase()
  }),
}
