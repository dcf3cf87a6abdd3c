// All that a site needs to use Countersign: find the provider, have an action bound, and submit it with its hash.

const discovered = new Promise((resolve) => {
  addEventListener('eip6963:announceProvider', ({ detail }) => {
    if (detail.info.rdns === 'dev.countersign') resolve(detail.provider)
  })
  dispatchEvent(new Event('eip6963:requestProvider'))
})

export const request = async (method, ...params) => (await discovered).request({ method, params })
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms))

/** Gives `{ action, review_hash }`. No window opens. */
export const prepare = (calls, fields) => request('countersign_prepare', { calls, ...fields })

async function waitForState(review_hash, states) {
  for (;;) {
    const status = await request('countersign_getStatus', review_hash)
    if (states.includes(status.state)) return status
    await pause(200)
  }
}

/** Resolves with the hashes of the transactions, once all are mined. */
export async function submit(submission, onceSent) {
  const { review_hash } = await request('countersign_submit', submission)
  await onceSent?.()
  const { state, reason, transaction_hashes } = await waitForState(review_hash, ['confirmed', 'reconciled', 'failed'])
  if (state === 'failed') throw Object.assign(new Error('It was sent, and failed.'), { data: { reason } })
  return transaction_hashes
}

/** Calls the demo's own server, which builds calldata and stages what no page could. */
export async function backstage(name, input = null) {
  const response = await fetch(`/backstage/${name}`, { method: 'POST', body: JSON.stringify(input) })
  if (!response.ok) throw new Error(await response.text())
  return response.json()
}
