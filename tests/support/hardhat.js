import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { startNode } from './node-process.js'
import { serve } from './server.js'

const folder = join(import.meta.dirname, '../hardhat')
const command = join(folder, 'node_modules/hardhat/dist/src/cli.js')
const node22 = process.env.COUNTERSIGN_NODE22 || (Number.parseInt(process.versions.node, 10) >= 22 && process.execPath)

/** Hardhat needs `npm ci` in tests/hardhat, and Node 22: this one, or the one that COUNTERSIGN_NODE22 names. */
export const hasHardhat = () => Boolean(node22) && existsSync(command)

/** Hardhat's node under Amsterdam, on loopback. It ends with this process at the latest. */
export async function startHardhat() {
  const placeholder = await serve(() => undefined)
  await placeholder.stop()
  const { url } = placeholder
  const args = [command, 'node', '--hostname', '127.0.0.1', '--port', new URL(url).port]
  const options = { cwd: folder, env: { ...process.env, CI: '1', HARDHAT_DISABLE_TELEMETRY: 'true' } }
  return { id: 31337, ...(await startNode('Hardhat', [node22, args, options], (line) => line.includes(url) && url)) }
}
