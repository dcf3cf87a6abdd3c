import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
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
  const hardhat = spawn(node22, [command, 'node', '--hostname', '127.0.0.1', '--port', new URL(url).port], {
    cwd: folder,
    env: { ...process.env, CI: '1', HARDHAT_DISABLE_TELEMETRY: 'true' },
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  const kill = () => hardhat.kill('SIGKILL')
  process.once('exit', kill)
  const closed = once(hardhat, 'close').finally(() => process.off('exit', kill))

  let complaint = ''
  hardhat.stderr.on('data', (text) => {
    complaint += text
  })
  await new Promise((resolve, reject) => {
    createInterface(hardhat.stdout).on('line', (line) => line.includes(url) && resolve())
    closed.then(() => reject(new Error(`Hardhat did not start: ${complaint}`)), reject)
  })

  return {
    id: 31337,
    url,
    async stop() {
      kill()
      await closed
    },
  }
}
