import { type Address, numberToHex, zeroAddress } from 'viem'
import { stringify } from '../../../core/action/json.ts'
import { bytes, lowerHex, uint256 } from '../../../core/action/primitives.ts'
import { Refusal } from '../../../core/action/refusal.ts'
import { z } from '../../../core/action/zod.ts'
import { type Block, nonceAt } from '../../rpc/blocks.ts'
import type { Endpoint } from '../../rpc/endpoint.ts'
import { lacks } from '../../rpc/health.ts'
import { memoize } from '../../rpc/memoize.ts'
import { anyOf, type Network, valuesOf } from '../../rpc/network.ts'
import { probeOf } from '../probe.ts'
import {
  Abstention,
  type CallResult,
  type Invalidity,
  ownWitnessName,
  type Run,
  type RunResult,
  type Witness,
  type WitnessCall,
} from '../witness.ts'
import { addRead, type BlockState, openBlockState } from './block-state.ts'
import { type Budget, limits as defaultLimits, openBudget } from './budget.ts'
import { type Reads, recallReads, rememberReads } from './cache.ts'
import { findImplementation } from './dispatch.ts'
import { type ExecutionSetup, execute } from './machine.ts'
import { runFetchingState } from './passes.ts'
import { forkRulesAt, requirePlainCode } from './rules.ts'
import { forkBlocksOf } from './state-reader.ts'

const maxHints = 600

const accessListSchema = z.object({
  accessList: z.array(
    z.object({ address: bytes.refine((hex) => hex.length === 42), storageKeys: z.array(uint256).nullable() }),
  ),
})

const accessListTimeoutMs = 2500

/** The list is asked for at the latest block, so that the request can be sent before a block is pinned. */
async function accessListOf(askAny: ReturnType<typeof anyOf>, { from, to, value, data }: WitnessCall) {
  // A plain payment seldom runs any code.
  if (data === '0x') return []
  const params = [{ from, to, value: numberToHex(value), data }, 'latest']
  const skips = ({ health }: Endpoint) => lacks(health, 'eth_createAccessList')
  const asking = askAny('eth_createAccessList', params, accessListSchema, { skips, isOptional: true })
  // The wait is short, because without a list the run only takes more round trips.
  const late = new Promise<[]>((resolve) => setTimeout(resolve, accessListTimeoutMs, []))
  return valuesOf(await Promise.race([asking, late]))[0]?.accessList ?? []
}

type AccessLists = (call: WitnessCall) => ReturnType<typeof accessListOf>

/** Guesses which state the calls will read, so that one round trip can fetch it. A wrong guess only costs time. */
async function hintsFor(
  network: Network,
  listOf: AccessLists,
  calls: WitnessCall[],
  coinbase: Address,
): Promise<Reads> {
  const lists = await Promise.all(calls.map((call) => listOf(call)))
  const remembered = await recallReads(network, calls)
  const guesses: (readonly [Address, bigint?])[] = [
    ...[coinbase, ...calls.flatMap(({ from, to }) => (to ? [from, to] : [from]))].map((each) => [each] as const),
    ...[...lists.flat(), ...remembered].flatMap(({ address, storageKeys }) => [
      [address] as const,
      ...(storageKeys ?? []).map((slot) => [address, slot] as const),
    ]),
  ]
  const hints: Reads = new Map()
  const distinct = [...new Map(guesses.map((guess) => [String(guess), guess])).values()]
  for (const [address, slot] of distinct.slice(0, maxHints)) addRead(hints, lowerHex(address), slot)
  return hints
}

type RunContext = Omit<ExecutionSetup, 'state' | 'tick'> & { blockState: BlockState; budget: Budget }

function runCalls({ blockState, budget, ...setup }: RunContext, run: Run) {
  const checkCode = (address: Address, code: Uint8Array) => requirePlainCode(setup.rules, address, code)
  return runFetchingState({ blockState, budget, checkCode }, (state, tick) => execute({ ...setup, state, tick }, run))
}

const effectsOf = (results: CallResult[] | Invalidity) =>
  stringify(typeof results === 'string' ? results : results.map(({ gasUsed: _, trace: __, ...effects }) => effects))

/**
 * On a chain that charges gas differently, the result of the GAS opcode cannot be known. If a contract reads it, the
 * calls are run again with a tenth less reported, and the EVM abstains unless the effects are the same.
 */
async function runCheckingGasUse(context: Omit<RunContext, 'adjustGas'>, run: Run) {
  let wasRead = false
  const scaled = (tenths: bigint) => (gas: bigint, contract: string) => {
    if (contract === lowerHex(probeOf(run.block).address)) return gas
    wasRead = true
    return (gas * tenths) / 10n
  }
  const exact = await runCalls({ ...context, adjustGas: scaled(10n) }, run)
  if (context.rules.hasSameGas || !wasRead) return exact
  const reduced = await runCalls({ ...context, adjustGas: scaled(9n) }, run)
  if (effectsOf(reduced.results) === effectsOf(exact.results)) return exact
  throw new Abstention('the outcome depends on the gas left, which this chain counts in its own way')
}

/** Check 9 trusts the RPCs for the nonce. Too high a nonce would make a signed transaction valid at some later time. */
async function requireTrueNonce(network: Network, block: Block, blockState: BlockState, sender: Address) {
  const [reported] = await Promise.allSettled([nonceAt(network, sender, block)])
  const account = blockState.accounts.get(lowerHex(sender))
  if (reported.status === 'rejected' && reported.reason?.reason === 'PROVIDER_CONFLICT') throw reported.reason
  if (reported.status === 'rejected' || !account?.proven || account.nonce === BigInt(reported.value)) return
  const details = [
    { label: 'The RPCs', value: `The nonce is ${reported.value}.` },
    { label: ownWitnessName, value: `The proof holds ${account.nonce}.` },
  ]
  const message = `The RPCs of ${network.chain.name} gave a false nonce for ${sender} at block ${block.number}.`
  throw new Refusal('PROVIDER_CONFLICT', message, { details })
}

function runResultOf(error: unknown): RunResult {
  if (error instanceof Abstention) return { kind: 'abstained', cause: error.message }
  if (error instanceof Refusal && error.reason !== 'SIMULATION_UNAVAILABLE') throw error
  if (error instanceof Refusal) return { kind: 'unavailable', cause: `it lacks state. ${error.message}` }
  console.error(error)
  return { kind: 'abstained', cause: 'it could not run the calls' }
}

const coinbaseOf = ({ next }: Block) => next?.coinbase?.address ?? zeroAddress

/** The next block's coinbase is a guess, and its balance moves with every block, so no proof of that is needed. */
function isProven({ accounts }: BlockState, { block, calls }: Run, address: Address): boolean {
  const { proven = false, provenButBalance = false } = accounts.get(address) ?? {}
  const isParty = calls.some(({ from, to }) => [from, to].some((party) => party && lowerHex(party) === address))
  return proven || (provenButBalance && address === lowerHex(coinbaseOf(block)) && !isParty)
}

const withoutGasAndFees = ({ from, to, value, data }: WitnessCall) => ({ from, to, value, data })
const withoutProbes = ({ block, calls }: Run) => calls.filter(({ from }) => from !== probeOf(block).sender)

/** The wallet's own EVM, on state that is proven against the block's header wherever an RPC serves proofs. */
export function ownEvm(network: Network, limits = defaultLimits): Witness {
  const { chain } = network
  const stateAt = memoize(
    (block: Block) => openBlockState(network, block),
    ({ hash }) => hash,
  )
  let prefetching: Promise<unknown> | undefined
  // The first RPC is the first to be asked for proofs, so the last is asked for access lists.
  const askAny = anyOf(network.endpoints.toReversed())
  const listOf = memoize((call: WitnessCall) => accessListOf(askAny, call), withoutGasAndFees)

  async function prepare(block: Block, calls: WitnessCall[]) {
    const { rules, parent } = forkRulesAt(chain, block)
    const blockState = stateAt(block)
    const senders = [...new Set(calls.map(({ from }) => from))]
    for (const sender of senders) nonceAt(network, sender, block).catch(() => undefined)
    const payees = calls.flatMap(({ to, data }) => (to && data === '0x' ? [to] : []))
    const people = [coinbaseOf(block), ...senders, ...payees].map(lowerHex)
    await blockState.load(await hintsFor(network, listOf, calls, coinbaseOf(block)), people)
    await Promise.all(senders.map((sender) => requireTrueNonce(network, block, blockState, sender)))
    return { chainId: chain.id, rules, parent, blockState, limits }
  }

  // The key leaves out gas and fees, so that `run` reuses the fetch that `prefetch` started for the same calls.
  const prepared = memoize(prepare, (block, calls) => [block.hash, calls.map(withoutGasAndFees)])

  return {
    name: ownWitnessName,
    isOwn: true,
    prefetch(calls, block) {
      void Promise.all([...calls.map((call) => listOf(call)), forkBlocksOf(network)])
      // An error is ignored here, because `run` meets the same error and reports it.
      prefetching = block.then((pinned) => prepared(pinned, calls)).catch(() => undefined)
    },
    async implementationOf(call, block) {
      // The prefetch brings the contract and its proxies, which would otherwise be fetched twice.
      await prefetching
      const context = { blockState: stateAt(block), budget: openBudget(limits) }
      try {
        return (await runFetchingState(context, (state, tick) => findImplementation(chain.id, call, state, tick)))
          .results
      } catch (error) {
        if (!(error instanceof Abstention)) throw error
        throw new Refusal(
          'SIMULATION_UNAVAILABLE',
          `Countersign could not check that ${call.target} has this function: ${error.message}.`,
        )
      }
    },
    async run(run) {
      try {
        const calls = withoutProbes(run)
        const context = await prepared(run.block, calls)
        const { results, reads } = await runCheckingGasUse({ ...context, budget: openBudget(limits) }, run)
        // The addresses that a disguised run makes up are never read again.
        if (!run.block.next?.probe) rememberReads(network, calls, reads)
        if (typeof results === 'string') return { kind: 'invalid', invalidity: results }
        const proven = [...reads.keys()].every((address) => isProven(context.blockState, run, address))
        return { kind: 'answered', results, proven }
      } catch (error) {
        return runResultOf(error)
      }
    },
  }
}
