import { execFile } from 'node:child_process'
import { cpSync, existsSync, symlinkSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { startNode } from './node-process.js'
import { serve } from './server.js'

const folder = join(import.meta.dirname, '../hardhat')
const command = join(folder, 'node_modules/hardhat/dist/src/cli.js')
const node22 = process.env.COUNTERSIGN_NODE22 || (Number.parseInt(process.versions.node, 10) >= 22 && process.execPath)
const quiet = { CI: '1', HARDHAT_DISABLE_TELEMETRY: 'true' }

/** Hardhat needs `npm ci` in tests/hardhat, and Node 22: this one, or the one that COUNTERSIGN_NODE22 names. */
export const hasHardhat = () => Boolean(node22) && existsSync(command)

/** Hardhat's node under Amsterdam, on loopback. It ends with this process at the latest. */
export async function startHardhat() {
  const placeholder = await serve(() => undefined)
  await placeholder.stop()
  const { url } = placeholder
  const args = [command, 'node', '--hostname', '127.0.0.1', '--port', new URL(url).port]
  const options = { cwd: folder, env: { ...process.env, ...quiet } }
  return { id: 31337, ...(await startNode('Hardhat', [node22, args, options], (line) => line.includes(url) && url)) }
}

/** Copies tests/hardhat/project to `root`. The result runs Hardhat there, and gives `{ status, output }`. */
export function hardhatProject(root, signal) {
  cpSync(join(folder, 'project'), root, { recursive: true })
  writeFileSync(join(root, 'package.json'), JSON.stringify({ name: 'shop', type: 'module' }))
  symlinkSync(join(folder, 'node_modules'), join(root, 'node_modules'), 'junction')
  const SOLC = createRequire(import.meta.url).resolve('solc/soljson.js')
  return (args, env) =>
    new Promise((resolve) => {
      const options = { cwd: root, signal, env: { HOME: root, PATH: process.env.PATH, SOLC, ...quiet, ...env } }
      execFile(node22, [command, ...args], options, (error, stdout, stderr) =>
        resolve({ status: error ? error.code : 0, output: stdout + stderr }),
      )
    })
}
