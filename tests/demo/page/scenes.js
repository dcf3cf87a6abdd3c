import { backstage, pause, prepare, request, submit } from './requester.js'

const prepareSwap = async () => prepare(await backstage('swapCalls'), { quote_id: `quote-${Date.now()}` })
const preparePayment = async (payee, fields) => prepare([await backstage('paymentCall', payee)], fields)

/** Anyone can hash an altered action correctly, so the wallet must not rely on the hash alone. */
const rehash = async (action) => ({ action, review_hash: await backstage('hash', action) })

async function during(fault, attempt) {
  await backstage('startFault', fault)
  try {
    return await attempt()
  } finally {
    await backstage('endFault', fault)
  }
}

/** Each `run` resolves with the hashes of what was mined, or rejects with the wallet's error. */
export const scenes = [
  {
    id: 'swap',
    title: 'Swap on Uniswap V2',
    text: 'The page submits an action and its review hash. Read the card, approve, and exactly that is mined.',
    button: 'Swap 1,000 USDC',
    run: async () => submit({ ...(await prepareSwap()), instruction: 'Swap 1,000 USDC for WETH' }),
  },
  {
    id: 'old-quote',
    title: 'An old quote',
    text: 'The requester makes an action that lasts two seconds, pauses, and submits it late.',
    button: 'Pause, then submit',
    async run() {
      const { action } = await prepareSwap()
      const bound = await rehash({ ...action, expires_at: Math.floor(Date.now() / 1000) + 2 })
      await pause(2100)
      return submit(bound)
    },
  },
  {
    id: 'changed-byte',
    title: 'One byte changes',
    text: 'The last byte of the calldata is altered after hashing. The description stays the same.',
    button: 'Alter the calldata',
    async run() {
      const bound = await preparePayment('alice')
      const [call] = bound.action.calls
      call.calldata = `${call.calldata.slice(0, -2)}ff`
      return submit({ ...bound, instruction: 'Pay Alice 100 USDC' })
    },
  },
  {
    id: 'revision',
    title: 'A quiet revision',
    text: 'Reject the first card. The page asks again, with the same description, another payee and a correct hash.',
    button: 'Ask twice',
    async run() {
      const intent_id = crypto.randomUUID()
      const ask = async (payee) =>
        submit({ ...(await preparePayment(payee, { intent_id })), instruction: 'Pay Alice 100 USDC' })
      await Promise.allSettled([ask('alice')])
      return ask('stranger')
    },
  },
  {
    id: 'other-chain',
    title: 'Another chain',
    text: 'The action moves to a second chain that has the same contracts at the same addresses, and is hashed again.',
    button: 'Move the action',
    async run() {
      const { action } = await prepareSwap()
      return submit(await rehash({ ...action, chain_id: await backstage('otherChainId') }))
    },
  },
  {
    id: 'broken-policy',
    title: 'An unreadable policy',
    text: 'The demo damages the stored policy for the length of one request. No earlier or default policy stands in.',
    button: 'Damage the policy',
    async run() {
      const bound = await prepareSwap()
      return during('brokenPolicy', () => submit(bound))
    },
  },
  {
    id: 'lying-rpc',
    title: 'Two RPCs disagree',
    text: 'One of the wallet’s two RPCs starts to report twice as much WETH. The wallet shows both answers.',
    button: 'Make one lie',
    async run() {
      const bound = await prepareSwap()
      return during('lyingRpc', () => submit(bound))
    },
  },
  {
    id: 'restart',
    title: 'A restart mid-review',
    text: 'While the card is open, the demo stops the wallet’s worker and alters the stored action. Then approve.',
    button: 'Stop the worker',
    async run(say) {
      const bound = await preparePayment('alice')
      const tampered = backstage('tamperMidReview', bound.review_hash)
      const [hashes] = await Promise.all([
        submit(bound),
        tampered.then(() => say('The worker was stopped. Now approve.')),
      ])
      return hashes
    },
  },
  {
    id: 'hidden-payee',
    title: 'A hidden payee',
    text: 'The button says Alice, and the transaction pays a stranger. The card shows who really gets it.',
    button: 'Pay Alice 100 USDC',
    async run() {
      const [from] = await request('eth_accounts')
      const { target, calldata } = await backstage('paymentCall', 'stranger')
      return [await request('eth_sendTransaction', { from, to: target, data: calldata })]
    },
  },
  {
    id: 'false-claim',
    title: 'A false claim',
    text: 'The action’s own bounds say that Alice is paid, while its calldata pays a stranger. The hash is correct.',
    button: 'Claim that Alice is paid',
    async run() {
      const [honest, theft] = [await preparePayment('alice'), await preparePayment('stranger')]
      return submit(await rehash({ ...theft.action, receive_min: honest.action.receive_min }))
    },
  },
]
