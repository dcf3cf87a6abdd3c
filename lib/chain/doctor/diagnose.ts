import { uint64 } from '../../core/action/primitives.ts'
import type { Chain } from '../rpc/chain.ts'
import { forgetRpc } from '../rpc/health.ts'
import { type Answer, askAll, type Network, openNetwork, rpcName, valuesOf } from '../rpc/network.ts'
import { describeFailure, isThrottled } from '../rpc/reply.ts'
import { about, type Diagnosis, type Finding, fromRefusal, isProblem } from './finding.ts'
import { pinHead, recentTransactions, type SampleTransaction } from './sample.ts'
import { tryAccessLists, tryFees, tryLimits, tryReceipts, trySending } from './service.ts'
import { trySimulation } from './simulation.ts'
import { freshnessOf, headerOf, tryBalances, tryOlderState, tryProofs } from './state.ts'
import { summaryOf, tryPayment } from './summary.ts'

// Tries on each RPC what a review needs, through the code that reviews use, with no key and no funds. It is behind both
// `countersign doctor --rpc` and Check in Settings. No review relies on what it finds.

/** An RPC that needs longer for these few dozen calls would let cards expire. */
const maxSecondsPerRpc = 60

/** Opens the RPCs anew for each trial, so that one trial's cached or failed replies do not decide the next. */
type Open = (urls: string[]) => Network

function openerFor(chain: Chain): Open {
  return (urls) => {
    const network = openNetwork({ ...chain, rpcUrls: urls }, 'upkeep')
    const names = urls.map((url) => rpcName(url, chain.rpcUrls.indexOf(url)))
    return { ...network, endpoints: network.endpoints.map((each, at) => ({ ...each, name: names[at] ?? each.name })) }
  }
}

function chainFinding(served: Answer<number> | undefined, chain: Chain): Finding {
  const { ok, problem } = about('Chain')
  if (served?.status === 'ok') {
    if (served.value === chain.id) return ok(`It serves chain ${chain.id}.`)
    return problem(`It serves chain ${served.value}, not chain ${chain.id}.`, "Use this provider's URL for that chain.")
  }
  const text = `It did not say which chain it serves${served ? `: ${describeFailure(served)}` : ''}.`
  if (served && isThrottled(served)) return problem(text, 'Check again in a minute, or replace it.')
  if (served?.status === 'error' || (served?.status === 'silent' && served.cause === 'refused'))
    return problem(text, "Check the URL's API key and its plan, or replace it.")
  return problem(text, "Check your connection, and that this is the provider's JSON-RPC URL and not its web page.")
}

async function examine(url: string, open: Open): Promise<{ findings: Finding[]; sample: SampleTransaction[] }> {
  const deadline = performance.now() + maxSecondsPerRpc * 1000
  // What was learnt before may be out of date, and would keep some calls from being tried.
  forgetRpc(url)
  const first = open([url])
  const head = await pinHead(first).catch((error) => fromRefusal('Newest block', error, 'Replace this RPC.'))
  if ('verdict' in head) return { findings: [{ ...head, verdict: 'problem' }], sample: [] }
  const findings = [freshnessOf(head), headerOf(head)]
  if (findings.some(isProblem)) return { findings, sample: [] }

  const sample = await recentTransactions(first, head)
  const trials: [string, (network: Network) => Promise<Finding | Finding[]>][] = [
    ['Proofs', tryProofs],
    ['Older state', tryOlderState],
    ['Simulation', (network) => trySimulation(network, sample)],
    ['Access lists', tryAccessLists],
    ['Balances', tryBalances],
    ['Fees', tryFees],
    ['Receipts', (network) => tryReceipts(network, sample)],
    ['Sending', trySending],
    ['Limits', (network) => tryLimits(network, url)],
  ]
  for (const [topic, trial] of trials) {
    if (performance.now() > deadline) {
      const text = `It took over ${maxSecondsPerRpc} s, so the rest was not tried.`
      return { findings: [...findings, about('Speed').problem(text, 'Check again, or replace it.')], sample }
    }
    findings.push(...[await trial(open([url])).catch((error) => fromRefusal(topic, error))].flat())
  }
  return { findings, sample }
}

const unnamed = { id: 0, name: 'the chain', currency: { symbol: 'ETH', decimals: 18 } }

/** `chainFor` gives the chain that the RPCs must serve, from the id that the first of them to answer gave. */
export async function diagnose(urls: string[], chainFor: (id: number) => Omit<Chain, 'rpcUrls'>): Promise<Diagnosis> {
  const askId = (url: string) =>
    askAll(openNetwork({ ...unnamed, rpcUrls: [url] }, 'upkeep'), 'eth_chainId', [], uint64)
  const served = (await Promise.all(urls.map(askId))).flat()
  const [id] = valuesOf(served)
  const chain = { ...(id === undefined ? unnamed : chainFor(id)), rpcUrls: urls }
  const open = openerFor(chain)

  const examined = await Promise.all(
    urls.map(async (url, index) => {
      const ofChain = chainFinding(served[index], chain)
      const { findings, sample } = isProblem(ofChain) ? { findings: [], sample: [] } : await examine(url, open)
      return { url, name: rpcName(url, index), findings: [ofChain, ...findings], sample }
    }),
  )
  const report = {
    chain: id === undefined ? undefined : { id: chain.id, name: chain.name },
    rpcs: examined.map(({ name, findings }) => ({ name, findings })),
  }
  const { problem } = about('RPCs')
  const sound = examined.filter(({ findings }) => !findings.some(isProblem))
  if (sound.length === 0) {
    return { ...report, summary: [problem('No RPC here can be used.', 'See what is said of each.')] }
  }

  const faulty = examined.filter((each) => !sound.includes(each)).map(({ name }) => name)
  const toReplace = problem(`Replace or remove ${faulty.join(' and ')}.`, 'The rest of this summary is for the others.')
  const summary = summaryOf(sound.flatMap(({ findings }) => findings))
  const together = () => open(sound.map(({ url }) => url))
  const sample = sound.flatMap((each) => each.sample)
  const payment = summary.some(isProblem) ? [] : [await tryPayment(together, sample)]
  return { ...report, summary: [...(faulty.length > 0 ? [toReplace] : []), ...summary, ...payment] }
}
