import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { expect } from 'countersign/testing'
import { serve } from './server.js'

const examplePolicy = fileURLToPath(new URL('../../docs/policy.rego', import.meta.url))

export const hasOpa = () => spawnSync('opa', ['--help']).status === 0

/** Open Policy Agent on loopback, with the example policy of the docs. */
export async function startOpa() {
  const placeholder = await serve(() => undefined)
  await placeholder.stop()
  const { url } = placeholder
  const opa = spawn('opa', ['run', '--server', '--skip-version-check', '--addr', new URL(url).host, examplePolicy], {
    stdio: 'ignore',
  })
  const kill = () => opa.kill('SIGKILL')
  process.once('exit', kill)
  const closed = once(opa, 'close').finally(() => process.off('exit', kill))
  await expect
    .poll(() =>
      fetch(`${url}/health`).then(
        ({ ok }) => ok,
        () => false,
      ),
    )
    .toBe(true)
  return {
    url,
    async stop() {
      kill()
      await closed
    },
  }
}
