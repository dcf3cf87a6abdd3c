import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { storeCredential } from '../../../lib/cli/bridge/credentials.ts'
import { exchange } from '../../../lib/cli/bridge/exchange.ts'
import { findBrowsers } from '../../../lib/cli/bridge/install.ts'
import { openBridge } from '../../support/agent.js'
import { eventually, installedBridge, scriptedWallet } from './support.js'

const [first, second] = ['aaaaaaaa', 'bbbbbbbb']
const credential = `0x${'11'.repeat(32)}`
const sockets = ({ home }) => readdirSync(join(home, 'sockets'))
const manifestIn = (...folder) => join(...folder, 'NativeMessagingHosts/dev.countersign.bridge.json')

function agentOf(bridge, wallet) {
  storeCredential(bridge.home, 'bot', { wallet, credential })
  return bridge.connect('bot')
}

test('a home that is deep and oddly named carries a large request in small messages, and a large reply', async () => {
  const bridge = await installedBridge(`it's "$HOME" é/${'deep/'.repeat(30)}home`)
  const wallet = await scriptedWallet(bridge, first, ({ json }) => ({ result: JSON.parse(json).params[0].repeat(4) }))
  const agent = await agentOf(bridge, first)
  const text = '"😀'.repeat(170_000)
  expect((await agent.request({ method: 'echo', params: [text] })) === text.repeat(4)).toBe(true)
  expect(Math.max(...wallet.messages.map((each) => Buffer.byteLength(JSON.stringify(each))))).toBeLessThan(1e6)
  await expect(agent.request({ method: 'echo', params: [text + text] })).rejects.toMatchObject({ code: -32602 })
  expect(statSync(join(bridge.home, 'sockets', sockets(bridge)[0])).isSocket()).toBe(true)
  await wallet.stop()
  expect(sockets(bridge)).toEqual([])
})

test('a request is repeated under its key when the host is killed, and the next host clears the stale socket', async () => {
  const bridge = await installedBridge()
  const before = await scriptedWallet(bridge, first)
  const agent = await agentOf(bridge, first)
  const outcome = agent.request({ method: 'eth_sendTransaction' })
  await eventually(() => expect(before.lines).toHaveLength(1))
  await before.stop('SIGKILL')
  const [stale] = sockets(bridge)

  const error = { code: -32003, message: 'No.', data: { reason: 'EXPIRED' } }
  const after = await scriptedWallet(bridge, first, ({ json }) => (json.includes('send') ? { error } : undefined))
  await expect(outcome).rejects.toMatchObject(error)
  expect(after.lines[0].key).toBe(before.lines[0].key)
  expect(sockets(bridge)).toEqual([expect.not.stringContaining(stale)])

  const unanswered = agent.request({ method: 'eth_chainId' })
  await eventually(() => expect(after.lines).toHaveLength(2))
  expect(after.lines[1].key).not.toBe(after.lines[0].key)
  agent.close()
  await expect(unanswered).rejects.toMatchObject({ code: 4900 })
})

test('with two browsers, both are asked to pair, and only the one that agreed sees the credential', async () => {
  const bridge = await installedBridge()
  const refusing = await scriptedWallet(bridge, first, () => ({ error: { code: 4001, message: 'Rejected.' } }))
  const agreeing = await scriptedWallet(bridge, second, ({ type }) => type === 'request' && { result: 'second' })
  const pairing = bridge.start(['pair', ' agent:bot '])
  await eventually(() => expect([refusing.lines.length, agreeing.lines.length]).toEqual([1, 1]))
  agreeing.lines[0].reply({ result: null })
  expect((await pairing.ended).status).toBe(0)
  expect(await (await bridge.connect('bot')).request({ method: 'any' })).toBe('second')
  expect(JSON.stringify(refusing.messages)).not.toContain(agreeing.lines[1].credential)

  await agreeing.stop()
  await expect(exchange(bridge.home, second, { type: 'version' }, { connectTimeoutMs: 0 })).rejects.toMatchObject({
    code: 4900,
    message: expect.stringContaining('though another is'),
  })
  expect(await bridge.run(['pair', 'other'])).toMatchObject({ status: 1, stderr: expect.stringContaining('Rejected.') })
  expect(readdirSync(join(bridge.home, 'agents'))).toEqual(['bot.json'])
})

test('a folder or a credential that other users can open is not used', async () => {
  const bridge = await installedBridge()
  const agent = await agentOf(bridge, first)
  chmodSync(join(bridge.home, 'sockets'), 0o755)
  const { messages, ended } = await scriptedWallet(bridge, first)
  await ended
  expect(messages).toEqual([{ type: 'failed', cause: expect.stringContaining('open to other users') }])
  await expect(agent.request({ method: 'any' })).rejects.toThrow('sockets is open to other users')
  chmodSync(join(bridge.home, 'agents/bot.json'), 0o644)
  await expect(bridge.connect('bot')).rejects.toThrow('bot.json is open to other users')
  await expect(bridge.connect('../bot')).rejects.toMatchObject({ code: -32602 })
})

test('install finds each browser, doctor names what is wrong at each step, and uninstall undoes it', async () => {
  const bridge = await openBridge()
  onTestFinished(bridge.close)
  const says = (text) => ({ status: 1, stdout: expect.stringMatching(text) })
  expect(await bridge.run(['bridge', 'doctor'])).toMatchObject(says(/^problem .*not installed/))
  expect(await bridge.run(['bridge', 'install'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('--profile'),
  })

  const [root, names] =
    process.platform === 'darwin'
      ? ['Library/Application Support', ['Chromium', 'Microsoft Edge']]
      : ['.config', ['chromium', 'microsoft-edge']]
  const folders = names.map((name) => join(bridge.user, root, name))
  for (const folder of folders) mkdirSync(folder, { recursive: true })
  expect((await bridge.run(['bridge', 'install'])).stdout).toMatch(/^Registered with Chromium.*\nRegistered with Edge/)
  expect(JSON.parse(readFileSync(manifestIn(folders[1])))).toMatchObject({
    path: join(bridge.home, 'bin/host'),
    allowed_origins: [expect.stringMatching(/^chrome-extension:\/\/[a-p]{32}\/$/)],
  })
  expect(await bridge.run(['doctor'])).toMatchObject(
    says(/ok +It is registered with Edge.\nproblem +No wallet is running/),
  )

  await scriptedWallet(bridge, first, () => ({ result: '1.2.3' }))
  expect(await bridge.run(['doctor'])).toMatchObject({ status: 0, stdout: expect.stringContaining('1.2.3 is running') })
  writeFileSync(join(bridge.home, 'bin/host'), `#!/bin/sh\nexec '${bridge.user}/moved/node'\n`)
  expect(await bridge.run(['doctor'])).toMatchObject(says(/^problem .*may have moved/))

  await bridge.run(['bridge', 'uninstall'])
  expect(folders.map((folder) => existsSync(manifestIn(folder)))).toEqual([false, false])
})

test("--extension-id admits a store's build too, and installing again keeps it", async () => {
  const bridge = await installedBridge()
  const run = (...args) => bridge.run(['bridge', ...args, '--profile', bridge.profileDir])
  const admitted = () => JSON.parse(readFileSync(manifestIn(bridge.profileDir))).allowed_origins
  const [unpacked] = admitted()
  const id = 'abcdefghijklmnop'.repeat(2)
  for (const typed of [id, ` ${id.toUpperCase()} `, `chrome-extension://${id}/options.html`]) {
    expect(await run('install', '--extension-id', typed)).toMatchObject({ status: 0 })
    expect(admitted()).toEqual([unpacked, `chrome-extension://${id}/`])
  }
  for (const typed of ['', '*', id.slice(1), `${id}a`, id.replace('a', 'z')])
    expect(await run('install', '--extension-id', typed)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('32 letters'),
    })
  await run('install')
  expect(admitted()).toEqual([unpacked, `chrome-extension://${id}/`])
  expect((await run('doctor')).stdout).toMatch(new RegExp(`ok .*also for the extension ${id}`))
  await run('uninstall')
  await run('install')
  expect(admitted()).toEqual([unpacked])
})

test('--profile also takes the path that chrome://version shows', async () => {
  const bridge = await openBridge()
  onTestFinished(bridge.close)
  mkdirSync(join(bridge.user, 'data/Default'), { recursive: true })
  for (const file of ['Local State', 'Default/Preferences']) writeFileSync(join(bridge.user, 'data', file), '{}')
  await bridge.install({ profileDir: '~/data/Default/' })
  expect(existsSync(manifestIn(bridge.user, 'data'))).toBe(true)
})

test("on macOS, Brave is also served from Chrome's folder", async () => {
  const { user, close } = await openBridge()
  vi.stubEnv('HOME', user)
  onTestFinished(() => close().finally(vi.unstubAllEnvs))
  const support = join(user, 'Library/Application Support')
  mkdirSync(join(support, 'BraveSoftware/Brave-Browser'), { recursive: true })
  expect(findBrowsers('darwin').map(({ manifest }) => manifest)).toEqual([
    manifestIn(support, 'BraveSoftware/Brave-Browser'),
    manifestIn(support, 'Google/Chrome'),
  ])
})
