import { numberToHex, zeroAddress } from 'viem'
import { uint256 } from '../../core/action/primitives.ts'
import { type Block, blockAt } from '../rpc/blocks.ts'
import { familyOf, maxLagSeconds } from '../rpc/chain.ts'
import { anyOf, askAll, type Network, valuesOf } from '../rpc/network.ts'
import { laterProof, provenAccount } from '../rpc/state.ts'
import { balanceQuery } from '../simulate/measure.ts'
import { probeAt } from '../simulate/probe.ts'
import { about, type Finding, fromRefusal } from './finding.ts'
import { pinHead } from './sample.ts'

// Trials of one RPC's blocks and state.

const count = (figure: number) => figure.toLocaleString('en')

export function freshnessOf({ number, timestamp, isDevelopment }: Block): Finding {
  const { ok, problem } = about('Newest block')
  if (isDevelopment) return ok(`Block ${count(number)}, on a development node.`)
  const age = Math.floor(Date.now() / 1000) - timestamp
  const made = `Block ${count(number)} was made ${count(Math.max(age, 0))} s ago.`
  if (Math.abs(age) <= maxLagSeconds) return ok(made)
  const text = age > 0 ? made : `Block ${count(number)} is dated ${count(-age)} s from now.`
  return problem(
    text,
    "Check this computer's clock. If it is right, the RPC is out of step with the chain: replace it.",
  )
}

export function headerOf({ header }: Block): Finding {
  const { ok, note } = about('Header')
  if (header) return ok("It hashes to the block's hash.")
  return note(
    'It has a form that the wallet cannot check.',
    'No state can be proven, so cards will rest on RPCs alone.',
  )
}

/** A card's block is a few blocks old when it is simulated, and an agent's may be minutes old. */
const depths = [128, 16, 4]

/** How far back `works` succeeds, of the depths that the chain is long enough for. */
async function depthOf(head: Block, works: (number: number) => Promise<unknown>) {
  const tried = depths.filter((depth) => depth < head.number)
  for (const depth of tried) if (await works(head.number - depth)) return { depth, isDeepest: depth === tried[0] }
  return { depth: 0, isDeepest: tried.length === 0 }
}

export async function tryProofs(network: Network): Promise<Finding> {
  const { ok, note } = about('Proofs')
  const proves = async (block?: Block) =>
    block?.header && (await provenAccount(network, { ...block, header: block.header }, zeroAddress, [0n]))
  const head = await pinHead(network)
  if (!head.header) return note('They cannot be checked without a header.')
  try {
    if (!((await proves(head)) || (await laterProof(network, head, zeroAddress, [0n], anyOf(network.endpoints))))) {
      if (head.isDevelopment)
        return note('It gave none that holds, as is usual for a fork, and before the first block.')
      return note('It gave none.', 'Add an RPC that serves eth_getProof, so that no RPC has to be believed.')
    }
    const { depth, isDeepest } = await depthOf(head, async (number) => proves(await blockAt(network, number)))
    if (isDeepest) return ok(depth > 0 ? `They hold, at least ${depth} blocks back.` : 'They hold.')
    if (depth > 0) return ok(`They hold ${depth} blocks back, but there are none ${depths[0]} back.`)
    return note('They hold, but only for its newest blocks.', 'State that changes in every block may stay unproven.')
  } catch (error) {
    // A chain of no known family may keep its state in another kind of tree, and the own EVM never runs there.
    if (!familyOf(network.chain.id) && !head.isDevelopment)
      return note('They have a form that the wallet cannot check.')
    return fromRefusal('Proofs', error)
  }
}

export async function tryOlderState(network: Network): Promise<Finding> {
  const { ok, note } = about('Older state')
  const hasState = async (number: number) =>
    valuesOf(await askAll(network, 'eth_getBalance', [zeroAddress, numberToHex(number)], uint256)).length > 0
  const { depth, isDeepest } = await depthOf(await pinHead(network), hasState)
  if (isDeepest) return ok(depth > 0 ? `It goes at least ${depth} blocks back.` : 'The chain is too new to have any.')
  const text =
    depth > 0 ? `It goes ${depth} blocks back, but not ${depths[0]}.` : 'It has only that of its newest blocks.'
  return note(text, "Another RPC must serve an agent's older action, and a late look at what a transaction did.")
}

export async function tryBalances(network: Network): Promise<Finding> {
  const { number } = await pinHead(network)
  try {
    await probeAt(network, 'a balance', [balanceQuery(zeroAddress)], number)
    return about('Balances').ok('It reads many in one call.', 'balances')
  } catch (error) {
    return fromRefusal('Balances', error, 'Another RPC must allow eth_call with a state override.')
  }
}
