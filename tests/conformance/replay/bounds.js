import { guardedSteps } from '../../support/guard.js'
import { effectsOf } from './effects.js'
import { account } from './traffic.js'

/** The action behind a card, from the wallet's exported journal. */
export function actionOf(journal, reviewHash) {
  const entries = journal.trim().split('\n').map(JSON.parse)
  return entries.find((entry) => entry.state === 'bound' && entry.review_hash === reviewHash).action
}

function* alterations(mined, request, { nonce, calls: [call] }) {
  const expected = { ...request, nonce }
  const actual = { ...mined, data: mined.input, value: `0x${mined.value.toString(16)}` }
  for (const [field, value] of Object.entries(expected)) {
    if (actual[field] !== value) yield `Its ${field} is ${actual[field]}, not ${value}.`
  }
  if (mined.gas !== BigInt(call.gas_limit)) yield `Its gas limit is ${mined.gas}, not ${call.gas_limit}.`
}

/** A guarded transaction must hold the request as its only call. */
function* guardedAlterations({ calls }, { to, value, data }) {
  const held = calls.map((call) => `${call.target.toLowerCase()} ${call.value} ${call.data}`).join()
  if (held !== `${to} ${BigInt(value)} ${data}`) yield `Its calls are ${held}.`
}

/** Says each way in which a mined transaction differs from the request or breaks the approved action's bounds. */
export async function findBreaches(client, hash, request, action) {
  const [mined, receipt] = await Promise.all([client.getTransaction({ hash }), client.getTransactionReceipt({ hash })])
  const { fee, assets, gain, grants } = effectsOf(client, receipt)
  const { send_max, receive_min, grant_max, max_fee_per_gas } = action
  const steps = await guardedSteps({ publicClient: client }, hash)
  const breaches = [...(steps ? guardedAlterations(steps, request) : alterations(mined, request, action))]

  if (receipt.status !== 'success') breaches.push('It reverted.')
  if (fee > mined.gas * BigInt(max_fee_per_gas)) breaches.push(`Its fee of ${fee} is above the card's.`)
  for (const asset of new Set([...assets, ...send_max.map(({ asset }) => asset)])) {
    const sent = -(await gain(asset, account))
    const bound = send_max.find((send) => send.asset === asset)?.amount ?? 0
    if (sent > BigInt(bound)) breaches.push(`${sent} of ${asset} left the account, and the most was ${bound}.`)
  }
  for (const { asset, recipient, amount } of receive_min) {
    const gained = await gain(asset, recipient.toLowerCase())
    if (gained < BigInt(amount)) breaches.push(`${recipient} got ${gained} of ${asset}, and the least was ${amount}.`)
  }
  for (const { assets, spender, amount } of await grants(grant_max)) {
    const isSame = (grant) => assets.includes(grant.asset) && grant.spender.toLowerCase() === spender
    const bound = grant_max.find(isSame)?.amount ?? 0
    if (amount > BigInt(bound))
      breaches.push(`${spender} may take ${amount} of ${assets[0]}, and the most was ${bound}.`)
  }
  return breaches
}
