import { BlockError, createClient, openBuilder } from 'countersign/sdk'

/** A dapp built on the SDK. It has no RPC of its own, and brings its own directory. */
window.buy = async (directory, intent) => {
  const client = createClient(await window.discovered)
  try {
    const builder = await openBuilder(client, { directory })
    const { review_hash } = await client.submit(await builder.buildAction(intent, { intent_id: 'buy' }))
    return await client.waitForStatus(review_hash, { intervalMs: 100 })
  } catch (error) {
    if (!(error instanceof BlockError)) throw error
    return { reason: error.reason, by: error.by }
  }
}
