import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createRequire } from 'node:module'
import { createInterface } from 'node:readline'

// The package's own `bin` is a Node wrapper, which would leave the real process running when killed.
export function foundryBinary(name) {
  const arch = process.arch === 'x64' ? 'amd64' : process.arch
  const file = process.platform === 'win32' ? `${name}.exe` : name
  return createRequire(import.meta.url).resolve(`@foundry-rs/${name}-${process.platform}-${arch}/bin/${file}`)
}

/** Starts an empty chain on loopback, on a free port unless one is given. It ends with this process at the latest. */
export async function startAnvil({ chainId = 31337, port = 0, args = [] } = {}) {
  const flags = ['--host', '127.0.0.1', '--port', port, '--chain-id', chainId, ...args].map(String)
  const anvil = spawn(foundryBinary('anvil'), flags, { stdio: ['ignore', 'pipe', 'pipe'] })
  const kill = () => anvil.kill('SIGKILL')
  process.once('exit', kill)
  const closed = once(anvil, 'close').finally(() => process.off('exit', kill))

  let complaint = ''
  anvil.stderr.on('data', (text) => {
    complaint += text
  })
  const host = await new Promise((resolve, reject) => {
    createInterface(anvil.stdout).on('line', (line) => {
      if (line.startsWith('Listening on ')) resolve(line.slice('Listening on '.length))
    })
    closed.then(() => reject(new Error(`anvil did not start: ${complaint}`)), reject)
  })

  return {
    id: chainId,
    url: `http://${host}`,
    async stop() {
      kill()
      await closed
    },
  }
}
