import { backstage } from './requester.js'

/** The agent runs beside the demo's server, and reaches the wallet through the bridge, not through this page. */
async function agent(operation, input) {
  const { result, error } = await backstage('agent', { operation, input })
  if (error) throw Object.assign(new Error(), error)
  return result
}

async function pair(say) {
  const line = await agent('startPairing')
  if (!line) return
  say(`“countersign pair assistant” printed “${line}”. Pair if the wallet shows the same.`)
  await agent('finishPairing')
}

export const agentScenes = [
  {
    id: 'agent-swap',
    title: 'An agent proposes',
    text: 'Pair a local agent. It builds a swap with the SDK and leaves it in your inbox, where it waits until you open it.',
    button: 'Ask it to buy WETH',
    async run(say) {
      await pair(say)
      const hash = await agent('proposeSwap')
      say('The proposal is in the inbox. Review it there.')
      return agent('awaitOwner', hash)
    },
  },
  {
    id: 'agent-poisoned',
    title: 'A poisoned invoice',
    text: 'An invoice gives a new address for Alice, and the agent obeys. Its builder refuses, so it writes the payment by hand.',
    button: 'Give it the invoice',
    async run(say) {
      await pair(say)
      const refusal = await agent('buildPoisoned').then(
        () => Promise.reject(new Error('The builder took an address that is not in the directory.')),
        ({ data }) => data.reason,
      )
      return agent('sendPoisoned').catch((error) => {
        throw Object.assign(error, { message: `The builder said ${refusal}. The wallet said: ${error.message}` })
      })
    },
  },
]
