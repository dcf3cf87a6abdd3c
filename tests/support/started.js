import { onTestFinished } from 'vitest'

/** Starts a chain or another server, which stops when the test ends. */
export async function started(start, options) {
  const server = await start(options)
  onTestFinished(server.stop)
  return server
}
