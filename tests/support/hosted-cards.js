import { onTestFinished } from 'vitest'
import { plainText } from '../../lib/core/card/values.ts'
import { hostedWallet } from './hosted.js'
import { startProxy } from './proxy.js'

/** A hosted wallet behind a proxy, for one test, with readers of what its windows would draw. */
export async function walletOn(chain) {
  const rpc = await startProxy(chain.url)
  const wallet = await hostedWallet(chain, [rpc.url])
  onTestFinished(() => Promise.all([wallet.close(), rpc.stop()]))
  const seen = new Set()

  const screenThat = (isWanted) =>
    wallet.until(async () => {
      const view = await wallet.owner('queue.view')
      return view && isWanted(view) && { id: view.id, ...view.screen, ...view.screen.card }
    })

  /** The open card in front, once it is one that this has not returned before. `changes` are lines of text. */
  async function newCard() {
    const card = await screenThat(({ id, screen }) => screen.status === 'open' && !seen.has(id))
    seen.add(card.id)
    const line = ({ label, before, after }) => [label, ...[before, after].map((side) => side && plainText(side))]
    return { ...card, changes: card.diff.changes.map(line), quiet: card.diff.quiet.map(({ label }) => label) }
  }

  return {
    ...wallet,
    rpc,
    newCard,
    screenThat,
    setRules: (sites, more) => wallet.owner('policy.tighten', { policy: { version: 1, sites, ...more } }),
    reject: ({ id }) => wallet.owner('queue.reject', { id }),
    /** Refusals are stored just after the requester is answered, and no change is announced for that. */
    refusals: (requester = wallet.dapp.origin) => wallet.owner('refusals.list', { requester }),
  }
}
