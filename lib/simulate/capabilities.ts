import { zeroAddress } from 'viem'
import { uint64 } from '../action/primitives.ts'
import { Refusal } from '../action/refusal.ts'
import { z } from '../action/zod.ts'
import { type Block, blockAt, headOf, maxLagSeconds } from '../chain/blocks.ts'
import { type Chain, isLocal } from '../chain/chain.ts'
import { type Endpoint, forgetHabits, takesBatches } from '../chain/endpoint.ts'
import { askAll, describeFailure, type Network, openNetwork } from '../chain/network.ts'
import { provenAccount } from '../chain/state.ts'
import { Abstention } from './evm/abstention.ts'
import { rulesAt } from './evm/rules.ts'
import { probeOverrides, probeSender } from './probe.ts'
import { rpcWitness } from './rpc-witness.ts'

// What each RPC of a chain can do, for Settings. A review relies on none of this: it asks, and sees.

export type Ability = { label: string; works: boolean; note?: string }

/** An RPC with a `fault` is of no use as it is. */
export type Capabilities = { name: string; fault?: string; abilities: Ability[] }

/** Far enough back for a node that proves its newest block alone to refuse. */
const blocksBack = 4

async function proofsOf(network: Network, head: Block): Promise<Ability> {
  const label = 'Proves state'
  const proves = async (block?: Block) =>
    block?.header && (await provenAccount(network, { ...block, header: block.header }, zeroAddress, [0n]))
  if (!head.header) return { label, works: false, note: 'Its headers have a form that cannot be checked.' }
  if (!(await proves(head))) return { label, works: false, note: 'It gave no proof for its latest block.' }
  const isPruned = head.number > blocksBack && !(await proves(await blockAt(network, head.number - blocksBack)))
  return { label, works: true, note: isPruned ? 'For its newest blocks only.' : undefined }
}

async function simulationOf(endpoint: Endpoint, block: Block): Promise<Ability> {
  const calls = [{ from: probeSender, to: zeroAddress, value: 0n, data: '0x' as const }]
  const testimony = await rpcWitness(endpoint).run({
    block,
    time: block.timestamp + 1,
    calls,
    overrides: probeOverrides,
  })
  return {
    label: 'Simulates',
    works: testimony.kind === 'answered',
    note: 'cause' in testimony ? `Asked to, ${testimony.cause}.` : undefined,
  }
}

async function accessListsOf(network: Network): Promise<Ability> {
  const schema = z.object({ accessList: z.array(z.unknown()) })
  const [answer] = await askAll(network, 'eth_createAccessList', [{ to: zeroAddress }, 'latest'], schema)
  const works = answer?.status === 'ok'
  return { label: 'Lists what a call reads', works, note: works ? undefined : 'Reviews take more round trips.' }
}

function currencyOf(chain: Chain, { number, timestamp }: Block, now: number): Ability {
  const works = isLocal(chain) || now - timestamp <= maxLagSeconds
  const age = isLocal(chain) ? '' : `, made ${Math.max(0, now - timestamp).toLocaleString('en')} s ago`
  return { label: 'Is up to date', works, note: `Block ${number.toLocaleString('en')}${age}.` }
}

async function probe(
  chain: Chain,
  endpoint: Endpoint,
  url: string,
  now: number,
): Promise<Capabilities & { head?: Block }> {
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
    const abilities = await Promise.all([simulationOf(endpoint, head), proofsOf(network, head), accessListsOf(network)])
    const batches = { label: 'Takes batches', works: takesBatches(url) }
    return { name: endpoint.name, head, abilities: [currencyOf(chain, head, now), ...abilities, batches] }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    return faulty(error.message)
  }
}

function ownEvmAt(chain: Chain, head: Block | undefined): Ability {
  const label = 'Runs this chain'
  if (!head) return { label, works: false, note: 'No RPC gave it a block.' }
  try {
    rulesAt(chain, head)
    return { label, works: true }
  } catch (error) {
    if (!(error instanceof Abstention)) throw error
    return { label, works: false, note: `It abstains: ${error.message}.` }
  }
}

export async function capabilitiesOf(chain: Chain, now: number): Promise<{ rpcs: Capabilities[]; ownEvm: Ability }> {
  chain.rpcUrls.forEach(forgetHabits)
  const probed = await Promise.all(
    openNetwork(chain).endpoints.map((each, at) => probe(chain, each, chain.rpcUrls[at] ?? '', now)),
  )
  return {
    rpcs: probed.map(({ head, ...rest }) => rest),
    ownEvm: ownEvmAt(chain, probed.find(({ head }) => head)?.head),
  }
}
