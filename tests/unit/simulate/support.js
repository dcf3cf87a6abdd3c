import { getAddress } from 'viem'
import { headOf } from '../../../lib/chain/rpc/blocks.ts'
import { openNetwork } from '../../../lib/chain/rpc/network.ts'
import { askEach, openPanel, requireConsensus } from '../../../lib/chain/simulate/consensus.ts'
import { ownEvm } from '../../../lib/chain/simulate/evm/witness.ts'

export const now = () => Math.floor(Date.now() / 1000)

const currency = { symbol: 'ETH', decimals: 18 }

/** Loopback servers, as the wallet sees a chain. A `remote` one is only named as if it were far away. */
export function networkOf(servers, { id = 31337, remote = false } = {}) {
  const { chain, endpoints } = openNetwork({ id, name: 'Anvil', currency, rpcUrls: servers.map(({ url }) => url) })
  return { chain: remote ? { ...chain, rpcUrls: ['https://rpc.example'] } : chain, endpoints }
}

export const fees = { type: 'eip1559', maxFeePerGas: 10n ** 10n, maxPriorityFeePerGas: 10n ** 9n }

/** Calls as `eth_sendTransaction` names them, in the block after this one. */
export function simulationInput(block, calls, gas = 1_000_000n) {
  const transactions = calls.map(({ to, data = '0x', value = 0 }) => ({ ...fees, to, data, value: BigInt(value), gas }))
  return { block, account: getAddress(calls[0].from), transactions }
}

export const watching = (account, recipients = [], tokens = []) => ({
  account,
  send_max: tokens.map((token) => ({ asset: `erc20:${token.toLowerCase()}`, amount: 0n })),
  receive_min: recipients.map((recipient) => ({ asset: 'native', amount: 0n, recipient })),
  grant_max: [],
})

/** Checks 11 and 12 for some calls at the head, with every witness. */
export async function simulated(network, calls, { limits, gas, block, ...quorum } = {}) {
  const input = simulationInput(block ?? (await headOf(network, now())), calls, gas)
  const panel = openPanel(network, ownEvm(network, limits))
  const answers = await askEach(panel.simulators, (each) => each.simulate(input, watching(input.account)))
  return requireConsensus(panel.chain, answers, { minWitnesses: 1, ...quorum })
}
