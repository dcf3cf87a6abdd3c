import { zeroAddress } from 'viem'
import { uint64 } from '../../core/action/primitives.ts'
import { Refusal } from '../../core/action/refusal.ts'
import { z } from '../../core/action/zod.ts'
import { type Block, blockAt, headOf, maxLagSeconds } from '../rpc/blocks.ts'
import type { Chain } from '../rpc/chain.ts'
import type { Endpoint } from '../rpc/endpoint.ts'
import { forgetRpc, limitsOf } from '../rpc/health.ts'
import { askAll, type Network, openNetwork } from '../rpc/network.ts'
import { describeFailure } from '../rpc/reply.ts'
import { provenAccount } from '../rpc/state.ts'
import { forkRulesAt } from './evm/rules.ts'
import { probeOf, probeOverrides } from './probe.ts'
import { rpcWitness } from './rpc-witness.ts'
import { Abstention } from './witness.ts'

// Tests what each RPC of a chain supports, for the Settings page. Reviews do not use these results.

export type Capability = { label: string; works: boolean; note?: string }

/** `fault` is set if the RPC cannot be used at all, and says why. */
export type RpcCapabilities = { name: string; fault?: string; abilities: Capability[] }

/** A node that serves proofs only for its newest block will refuse a block this far back. */
const blocksBack = 4

async function proofsOf(network: Network, head: Block): Promise<Capability> {
  const label = 'Proves state'
  const proves = async (block?: Block) =>
    block?.header && (await provenAccount(network, { ...block, header: block.header }, zeroAddress, [0n]))
  if (!head.header) return { label, works: false, note: 'Its headers have a form that cannot be checked.' }
  if (!(await proves(head))) return { label, works: false, note: 'It gave no proof for its latest block.' }
  const isPruned = head.number > blocksBack && !(await proves(await blockAt(network, head.number - blocksBack)))
  return { label, works: true, note: isPruned ? 'For its newest blocks only.' : undefined }
}

async function simulationOf(endpoint: Endpoint, chainId: number, block: Block): Promise<Capability> {
  const calls = [{ from: probeOf(block).sender, to: zeroAddress, value: 0n, data: '0x' as const }]
  const result = await rpcWitness(endpoint, chainId).run({
    block,
    time: block.timestamp + 1,
    calls,
    overrides: probeOverrides(block),
  })
  const note = 'cause' in result ? `Asked to, ${result.cause}.` : undefined
  return { label: 'Simulates', works: result.kind === 'answered', note }
}

async function accessListsOf(network: Network): Promise<Capability> {
  const schema = z.object({ accessList: z.array(z.unknown()) })
  const [answer] = await askAll(network, 'eth_createAccessList', [{ to: zeroAddress }, 'latest'], schema)
  const works = answer?.status === 'ok'
  return { label: 'Lists what a call reads', works, note: works ? undefined : 'Reviews take more round trips.' }
}

function freshnessOf({ number, timestamp, isDevelopment }: Block, now: number): Capability {
  const works = isDevelopment || now - timestamp <= maxLagSeconds
  const age = isDevelopment ? '' : `, made ${Math.max(0, now - timestamp).toLocaleString('en')} s ago`
  return { label: 'Is up to date', works, note: `Block ${number.toLocaleString('en')}${age}.` }
}

type TestedRpc = RpcCapabilities & { head?: Block }

async function testRpc(chain: Chain, endpoint: Endpoint, url: string, now: number): Promise<TestedRpc> {
  const network = { chain, endpoints: [endpoint] }
  const faulty = (fault: string) => ({ name: endpoint.name, fault, abilities: [] })
  const [[id], [found]] = await Promise.all([
    askAll(network, 'eth_chainId', [], uint64),
    Promise.allSettled([headOf(network, now)]),
  ])
  if (id?.status !== 'ok') return faulty(`No answer: ${id && describeFailure(id)}.`)
  if (id.value !== chain.id) return faulty(`It serves chain ${id.value}, not chain ${chain.id}.`)
  try {
    if (found.status === 'rejected') throw found.reason
    const head = found.value
    const abilities = await Promise.all([
      simulationOf(endpoint, network.chain.id, head),
      proofsOf(network, head),
      accessListsOf(network),
    ])
    const batches = { label: 'Takes batches', works: limitsOf(url).batchSize !== 1 }
    return { name: endpoint.name, head, abilities: [freshnessOf(head, now), ...abilities, batches] }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    return faulty(error.message)
  }
}

function ownEvmAt(chain: Chain, head: Block | undefined): Capability {
  const label = 'Runs this chain'
  if (!head) return { label, works: false, note: 'No RPC gave it a block.' }
  try {
    forkRulesAt(chain, head)
    return { label, works: true }
  } catch (error) {
    if (!(error instanceof Abstention)) throw error
    return { label, works: false, note: `It abstains: ${error.message}.` }
  }
}

export async function capabilitiesOf(
  chain: Chain,
  now: number,
): Promise<{ rpcs: RpcCapabilities[]; ownEvm: Capability }> {
  chain.rpcUrls.forEach(forgetRpc)
  const { endpoints } = openNetwork(chain)
  const tested = await Promise.all(endpoints.map((each, at) => testRpc(chain, each, chain.rpcUrls[at] ?? '', now)))
  const head = tested.find((rpc) => rpc.head)?.head
  return { rpcs: tested.map(({ head, ...rest }) => rest), ownEvm: ownEvmAt(chain, head) }
}
