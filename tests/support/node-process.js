import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'

/**
 * Starts a chain's node, and waits for the first line of its output in which `urlIn` finds its URL. The node ends with
 * this process at the latest.
 */
export async function startNode(name, [file, args, options], urlIn) {
  const node = spawn(file, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] })
  const kill = () => node.kill('SIGKILL')
  process.once('exit', kill)
  const closed = once(node, 'close').finally(() => process.off('exit', kill))

  let complaint = ''
  node.stderr.on('data', (text) => {
    complaint += text
  })
  const url = await new Promise((resolve, reject) => {
    createInterface(node.stdout).on('line', (line) => urlIn(line) && resolve(urlIn(line)))
    closed.then(() => reject(new Error(`${name} did not start: ${complaint}`)), reject)
  })

  return {
    url,
    async stop() {
      kill()
      await closed
    },
  }
}
