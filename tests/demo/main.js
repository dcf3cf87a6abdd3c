import { resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { playAll } from './playbook.js'
import { setStage } from './stage.js'

const options = { headless: { type: 'boolean' }, output: { type: 'string', default: 'demo-output' } }
const { values: flags } = parseArgs({ options })

const { CI, DISPLAY, WAYLAND_DISPLAY, SSH_CONNECTION } = process.env
const hasDisplay = process.platform === 'linux' ? DISPLAY || WAYLAND_DISPLAY : !SSH_CONNECTION
const headless = Boolean(flags.headless || CI || !hasDisplay)

const stage = await setStage({ headless })
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stage.wallet.context.close())

try {
  if (headless) {
    await playAll(stage, resolve(flags.output))
  } else {
    console.log(`\nThe demo is open at ${stage.page.url()}, and the wallet's password is "${stage.wallet.password}".`)
    console.log(
      "Its keys are anvil's public test keys: never send them real money. Close the browser or press Ctrl+C to end.",
    )
    await stage.wallet.context.waitForEvent('close', { timeout: 0 })
  }
} finally {
  await stage.close()
}
