import { once } from 'node:events'
import { createServer } from 'node:http'

/** An HTTP server on a free loopback port. A handler that throws answers 500. */
export async function serve(handle) {
  const server = createServer(async (request, response) => {
    try {
      await handle(request, response)
    } catch (error) {
      response.writeHead(500, { 'content-type': 'text/plain' }).end(String(error))
    }
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    async stop() {
      const closed = once(server.close(), 'close')
      server.closeAllConnections()
      await closed
    },
  }
}
