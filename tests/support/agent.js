// Agents, over the real bridge: the built command, the native host and the socket.
//
//   test('an agent', async ({ pairAgent, bridge, wallet }) => {
//     const agent = await pairAgent('treasury')     // or (name, { chains: ['Anvil', 'Other'] }) to tick more
//     await agent.request({ method: 'countersign_getContext' })
//     bridge.start(['mcp', '--agent', 'treasury'])  // or spawn `bridge.command` yourself, with `bridge.env`
//   })

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { connectAgent } from 'countersign/bridge'

const main = fileURLToPath(new URL('../../dist/node/cli/main.js', import.meta.url))

/** `firstLine` is that of its output, and `ended` resolves to `{ status, stdout, stderr }`. */
function startProgram([file, ...args], env) {
  const child = spawn(file, args, { env })
  const output = { stdout: '', stderr: '' }
  for (const name of Object.keys(output)) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text))
  const ended = once(child, 'close').then(([status]) => ({ status, ...output }))
  const firstLine = Promise.race([
    once(createInterface(child.stdout), 'line').then(([line]) => line),
    ended.then(({ stderr }) => stderr),
  ])
  function stop(signal) {
    child.kill(signal)
    return ended
  }
  return { child, output, firstLine, ended, stop }
}

/** A user of its own: the command sees no home, browser or credential but those in a temporary folder. */
export async function openBridge(folder = 'countersign') {
  const user = await mkdtemp(join(tmpdir(), 'agents-'))
  const home = join(user, folder)
  const env = { HOME: user, COUNTERSIGN_HOME: home, PATH: process.env.PATH }
  const [programs, connections] = [[], []]
  const command = [process.execPath, main]

  function launch(argv, extraEnv) {
    programs.push(startProgram(argv, { ...env, ...extraEnv }))
    return programs.at(-1)
  }
  const start = (args, extraEnv) => launch([...command, ...args], extraEnv)
  const run = (args, extraEnv) => start(args, extraEnv).ended

  async function succeed(ending) {
    const { status, stderr } = await ending
    if (status !== 0) throw new Error(`countersign ended with ${status}: ${stderr}`)
  }

  async function connect(name) {
    const connection = await connectAgent(name, { home })
    connections.push(connection)
    function request(...args) {
      const outcome = connection.request(...args)
      // Marks it as handled: a test awaits it only after the review, by when it may have been rejected.
      Promise.allSettled([outcome])
      return outcome
    }
    return { ...connection, request, name, requester: `agent:${name}`, home, env }
  }

  return {
    ...{ user, home, env, command, launch, start, run, connect },
    install: (wallet) => succeed(run(['bridge', 'install', '--profile', wallet.profileDir])),

    /** The lists name the boxes to tick on the card, beyond the selected account and chain. */
    async pair(wallet, name, { accounts = [], chains = [], protocols = [] } = {}) {
      const pairing = start(['pair', name])
      const review = await wallet.nextReview({ kind: 'pair' })
      for (const label of [...accounts, ...chains, ...protocols]) {
        await review.page.locator('label', { has: review.page.getByText(label, { exact: true }) }).check()
      }
      await review.approve()
      await succeed(pairing.ended)
      return connect(name)
    },

    async close() {
      for (const connection of connections) connection.close()
      await Promise.all(programs.map((program) => program.stop()))
      await rm(user, { recursive: true, force: true, maxRetries: 5 })
    },
  }
}

export const agentFixtures = {
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
  async bridge({}, use) {
    const bridge = await openBridge()
    await use(bridge)
    await bridge.close()
  },

  async pairAgent({ bridge, wallet }, use) {
    await bridge.install(wallet)
    await use((name = 'treasury', ticked = undefined) => bridge.pair(wallet, name, ticked))
  },
}
