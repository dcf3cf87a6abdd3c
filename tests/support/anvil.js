import { createRequire } from 'node:module'
import { startNode } from './node-process.js'

// The package's own `bin` is a Node wrapper, which would leave the real process running when killed.
export function foundryBinary(name) {
  const arch = process.arch === 'x64' ? 'amd64' : process.arch
  const file = process.platform === 'win32' ? `${name}.exe` : name
  return createRequire(import.meta.url).resolve(`@foundry-rs/${name}-${process.platform}-${arch}/bin/${file}`)
}

/** Starts an empty chain on loopback, on a free port unless one is given. It ends with this process at the latest. */
export async function startAnvil({ chainId = 31337, port = 0, args = [] } = {}) {
  const flags = ['--host', '127.0.0.1', '--port', port, '--chain-id', chainId, ...args].map(String)
  const urlIn = (line) => line.startsWith('Listening on ') && line.replace('Listening on ', 'http://')
  return { id: chainId, ...(await startNode('anvil', [foundryBinary('anvil'), flags], urlIn)) }
}
