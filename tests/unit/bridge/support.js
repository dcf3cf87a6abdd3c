import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { expect, onTestFinished, vi } from 'vitest'
import { readFrames, toFrame } from '../../../lib/cli/bridge/frames.ts'
import { openBridge } from '../../support/agent.js'

// Node 20 lacks what the worker has.
Promise.withResolvers ??= () => {
  const parts = {}
  return Object.assign(parts, { promise: new Promise((resolve, reject) => Object.assign(parts, { resolve, reject })) })
}

export const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 20 })

/** A temporary user, for whom the built command has installed the bridge. */
export async function installedBridge(folder) {
  const bridge = await openBridge(folder)
  onTestFinished(bridge.close)
  const profileDir = `${bridge.user}/profile`
  await bridge.install({ profileDir })
  return { ...bridge, profileDir }
}

/** Starts the real host as a browser does: through its launcher, with no variables. */
function startHost({ home }, onMessage) {
  const child = spawn(`${home}/bin/host`, ['chrome-extension://any/'], { env: {}, stdio: ['pipe', 'pipe', 'inherit'] })
  const ended = once(child, 'close')
  const post = (message) => child.stdin.writable && child.stdin.write(toFrame(message))
  child.stdin.on('error', () => undefined)
  readFrames(child.stdout, onMessage)
  function stop(signal) {
    if (signal) child.kill(signal)
    else child.stdin.end()
    return ended
  }
  onTestFinished(() => stop())
  return { post, stop, ended }
}

/** A host whose wallet is the test: `lines` are what clients asked, each with a `reply`. */
export async function scriptedWallet(bridge, wallet, answer = () => undefined) {
  const [lines, messages, texts] = [[], [], {}]
  const host = startHost(bridge, (message) => {
    messages.push(message)
    const { type, client, text } = message
    if (type !== 'text') return
    texts[client] = (texts[client] ?? '') + text
    if (!text.endsWith('\n') || text === 'withdraw\n') return
    const reply = (outcome) => host.post({ type: 'reply', client, text: `${JSON.stringify(outcome)}\n` })
    lines.push({ ...JSON.parse(texts[client].split('\n')[0]), reply })
    const outcome = answer(lines.at(-1))
    if (outcome) reply(outcome)
  })
  host.post({ type: 'listen', version: 1, wallet })
  await eventually(() => expect(messages).not.toEqual([]))
  return { ...host, lines, messages }
}
