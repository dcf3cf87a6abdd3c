import { numberToHex, recoverAddress } from 'viem'
import { type Chain, isLocal } from '../../../chain/rpc/chain.ts'
import { askFirst, openNetwork } from '../../../chain/rpc/network.ts'
import type { Reply } from '../../../chain/rpc/reply.ts'
import { maxReplyMiB } from '../../../chain/rpc/transport.ts'
import { anyCaseAddress, bytes } from '../../../core/action/primitives.ts'
import { codes, invalidParams, RpcError } from '../../../core/action/rpc-error.ts'
import { z } from '../../../core/action/zod.ts'
import { parsePersonalMessage, payloadDigest } from '../../../core/decode/payload.ts'
import { nextNonceKnown } from '../../../delivery/status.ts'
import { extensionVersion } from '../../../platform/runtime.ts'
import { read } from '../../../storage/database.ts'
import { type Method, method } from '../caller.ts'
import { publicAccounts } from '../connections.ts'
import { countRead } from '../read-quota.ts'

/** Only these are forwarded, because a development node also has methods that sign, mine and rewrite its state. */
const forwardedMethods = `
  eth_blobBaseFee eth_blockNumber eth_call eth_createAccessList eth_estimateGas eth_feeHistory eth_gasPrice
  eth_getBalance eth_getBlockByHash eth_getBlockByNumber eth_getBlockReceipts eth_getBlockTransactionCountByHash
  eth_getBlockTransactionCountByNumber eth_getCode eth_getFilterChanges eth_getFilterLogs eth_getLogs eth_getProof
  eth_getStorageAt eth_getTransactionByBlockHashAndIndex eth_getTransactionByBlockNumberAndIndex
  eth_getTransactionByHash eth_getTransactionReceipt eth_getUncleCountByBlockHash
  eth_getUncleCountByBlockNumber eth_maxPriorityFeePerGas eth_newBlockFilter eth_newFilter eth_simulateV1
  eth_syncing eth_uninstallFilter net_listening`
  .trim()
  .split(/\s+/)

/** What a requester is told of a read that no RPC served. */
export function failedRead(chain: Chain, reply: Exclude<Reply, { status: 'ok' }>): RpcError {
  if (reply.status === 'error') return new RpcError(reply.code, reply.message, reply.data)
  if (reply.cause === 'size')
    return new RpcError(codes.limitExceeded, `The reply is over ${maxReplyMiB} MiB. Ask for less at a time.`)
  if (reply.cause === 'busy' || reply.cause === 'rate')
    return new RpcError(codes.limitExceeded, `The RPCs of ${chain.name} cannot keep up. Make fewer reads at a time.`)
  return new RpcError(codes.chainDisconnected, `No RPC of ${chain.name} answered: ${reply.message}.`)
}

export const forwardToRpc = (name: string) =>
  method(z.array(z.unknown()), async (caller, params) => {
    await countRead(caller)
    const reply = await askFirst(openNetwork(caller.chain, 'site'), name, params)
    if (reply.status !== 'ok') throw failedRead(caller.chain, reply)
    return reply.value
  })

const ownNonceParams = z.tuple([anyCaseAddress, z.enum(['latest', 'pending'])])

/** A backend that is behind gives an older nonce, and a transaction that named it would be refused as a repeat. */
const getTransactionCount: Method = async (caller, params) => {
  const { chain, accounts } = caller
  const reported = await forwardToRpc('eth_getTransactionCount')(caller, params)
  const [account, tag] = ownNonceParams.safeParse(params).data ?? []
  if (!account || !tag || !accounts.includes(account) || isLocal(chain)) return reported
  const known = await read((reader) => nextNonceKnown(reader, chain.id, account, tag))
  return known > Number(reported) ? numberToHex(known) : reported
}

/** The methods that read a chain, which are all that countersign_read accepts. */
export const chainReadMethods: Record<string, Method> = {
  ...Object.fromEntries(forwardedMethods.map((name) => [name, forwardToRpc(name)])),
  eth_getTransactionCount: getTransactionCount,
  eth_chainId: async ({ chain }) => numberToHex(chain.id),
  net_version: async ({ chain }) => String(chain.id),
}

export const readMethods: Record<string, Method> = {
  ...chainReadMethods,
  eth_accounts: async ({ accounts }) => publicAccounts(accounts),
  eth_coinbase: async ({ accounts }) => publicAccounts(accounts)[0],
  web3_clientVersion: async () => `Countersign/${extensionVersion()}`,
  personal_ecRecover: method(z.tuple([z.string(), bytes], z.unknown()), async (_, [message, signature]) => {
    const hash = payloadDigest(parsePersonalMessage(message))
    const signer = await recoverAddress({ hash, signature }).catch(() => {
      throw invalidParams('params[1]: is not a valid signature')
    })
    return signer.toLowerCase()
  }),
}
