import type { Address, Hex } from 'viem'
import { stringify } from '../../action/json.ts'
import { lowerHex } from '../../action/primitives.ts'
import { Refusal } from '../../action/refusal.ts'
import { type Block, minedCount } from '../../chain/blocks.ts'
import type { Network } from '../../chain/network.ts'
import { forkBlocksOf } from '../../chain/state.ts'
import { probeAddress, probeSender } from '../probe.ts'
import {
  type CallResult,
  type Invalidity,
  ownWitnessName,
  type Run,
  type Testimony,
  type Witness,
  type WitnessCall,
} from '../witness.ts'
import { Abstention } from './abstention.ts'
import { type Budget, limits as defaultLimits, openBudget } from './budget.ts'
import { hintsFor } from './hints.ts'
import { rememberReads } from './last-reads.ts'
import { execute, type Setup } from './machine.ts'
import { Overlay } from './overlay.ts'
import { requirePlainCode, rulesAt } from './rules.ts'
import { countOf, openWorld, type World } from './world.ts'

/** A pass that has missed state runs on guesses, which could send it round a loop for ever. */
const maxBlindSteps = 20_000

type Ground = Omit<Setup, 'state' | 'tick'> & { world: World; budget: Budget }

/** Runs the calls again and again, fetching what each pass missed, until one misses nothing. */
async function settle({ world, budget, ...setup }: Ground, run: Run) {
  for (let fetched = 0; ; ) {
    const state = new Overlay(world, (address, code) => requirePlainCode(setup.rules, address, code))
    let blindSteps = 0
    function tick() {
      if (state.missing.size > 0 && ++blindSteps > maxBlindSteps) throw new Abstention('it lacks state')
      return budget.tick()
    }
    const [pass] = await Promise.allSettled([execute({ ...setup, state, tick }, run)])
    if (state.missing.size === 0) {
      if (pass.status === 'rejected') throw pass.reason
      return { ended: pass.value, reads: state.reads }
    }
    fetched += countOf(state.missing)
    await budget.trip(fetched, () => world.load(state.missing))
  }
}

const effectsOf = (ended: CallResult[] | Invalidity) =>
  stringify(typeof ended === 'string' ? ended : ended.map((result) => ({ ...result, gasUsed: undefined })))

/** Where gas is priced differently, what a contract does with its gas reading cannot be known, unless it does nothing. */
async function settleWhateverTheGas(ground: Omit<Ground, 'gasReading'>, run: Run) {
  let wasRead = false
  const scaled = (tenths: bigint) => (gas: bigint, contract: string) => {
    if (contract === lowerHex(probeAddress)) return gas
    wasRead = true
    return (gas * tenths) / 10n
  }
  const settled = await settle({ ...ground, gasReading: scaled(10n) }, run)
  if (ground.rules.hasSameGas || !wasRead) return settled
  const { ended } = await settle({ ...ground, gasReading: scaled(9n) }, run)
  if (effectsOf(ended) === effectsOf(settled.ended)) return settled
  throw new Abstention('the outcome depends on the gas left, which this chain counts in its own way')
}

/** Check 9 takes the RPCs' word for the nonce. One that was too high would get a transaction signed for later. */
async function requireTrueNonce(network: Network, block: Block, world: World, sender: Address): Promise<void> {
  const [told] = await Promise.allSettled([minedCount(network, sender, block)])
  const account = world.accounts.get(lowerHex(sender))
  if (told.status === 'rejected' && told.reason?.reason === 'PROVIDER_CONFLICT') throw told.reason
  if (told.status === 'rejected' || !account?.proven || account.nonce === BigInt(told.value)) return
  const details = [
    { label: 'The RPCs', value: `The nonce is ${told.value}.` },
    { label: ownWitnessName, value: `The proof holds ${account.nonce}.` },
  ]
  const message = `The RPCs of ${network.chain.name} gave a false nonce for ${sender} at block ${block.number}.`
  throw new Refusal('PROVIDER_CONFLICT', message, { details })
}

function testimonyOf(error: unknown): Testimony {
  if (error instanceof Abstention) return { kind: 'abstained', cause: error.message }
  if (error instanceof Refusal && error.reason !== 'SIMULATION_UNAVAILABLE') throw error
  if (error instanceof Refusal) return { kind: 'unavailable', cause: `it lacks state. ${error.message}` }
  console.error(error)
  return { kind: 'abstained', cause: 'it could not run the calls' }
}

const withoutProbes = (calls: WitnessCall[]) => calls.filter(({ from }) => from !== probeSender)

/** The wallet's own EVM, on state that is proven against the block's header wherever an RPC serves proofs. */
export function ownEvm(network: Network, limits = defaultLimits): Witness {
  const { chain } = network
  const worlds = new Map<Hex, World>()

  async function prepare(block: Block, calls: WitnessCall[]) {
    const { rules, anchor } = rulesAt(chain, block)
    const world = worlds.get(block.hash) ?? openWorld(network, anchor)
    worlds.set(block.hash, world)
    const senders = [...new Set(calls.map(({ from }) => from))]
    for (const sender of senders) minedCount(network, sender, block).catch(() => undefined)
    await world.load(await hintsFor(network, calls))
    await Promise.all(senders.map((sender) => requireTrueNonce(network, block, world, sender)))
    return { chainId: chain.id, rules, anchor, world, limits }
  }

  // Keyed by the calls alone, so that a run shares the fetching that was begun for it.
  const preparations = new Map<string, ReturnType<typeof prepare>>()
  function prepared(block: Block, calls: WitnessCall[]) {
    const key = stringify([block.hash, calls.map(({ from, to, value, data }) => [from, to, value, data])])
    const preparation = preparations.get(key) ?? prepare(block, calls)
    preparations.set(key, preparation)
    return preparation
  }

  return {
    name: ownWitnessName,
    isOwn: true,
    expect(calls, block) {
      void Promise.all([hintsFor(network, calls), forkBlocksOf(network)])
      // Whatever fails here fails again in the run, which reports it.
      block.then((pinned) => prepared(pinned, calls)).catch(() => undefined)
    },
    async run(run) {
      try {
        const calls = withoutProbes(run.calls)
        const ground = await prepared(run.block, calls)
        const { ended, reads } = await settleWhateverTheGas({ ...ground, budget: openBudget(limits) }, run)
        rememberReads(network, calls, reads)
        if (typeof ended === 'string') return { kind: 'invalid', invalidity: ended }
        const proven = [...reads.keys()].every((address) => ground.world.accounts.get(address)?.proven)
        return { kind: 'answered', results: ended, proven }
      } catch (error) {
        return testimonyOf(error)
      }
    },
  }
}
