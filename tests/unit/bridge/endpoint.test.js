import { once } from 'node:events'
import { request } from 'node:http'
import { text } from 'node:stream/consumers'
import { afterAll, beforeEach, expect, test, vi } from 'vitest'
import { storeCredential } from '../../../lib/cli/bridge/credentials.ts'
import { serveEndpoint } from '../../../lib/cli/bridge/endpoint.ts'
import { RpcError } from '../../../lib/core/action/rpc-error.ts'
import { eventually, installedBridge, scriptedWallet } from './support.js'

const asked = vi.fn(async ({ method }) => {
  if (method === 'refused') throw new RpcError(-32003, 'No.', { reason: 'POLICY_DENIED' })
  return method
})
const { url, stop } = await serveEndpoint({ request: asked }, 0)
afterAll(stop)
beforeEach(() => void asked.mockClear())

const call = '{"jsonrpc":"2.0","id":1,"method":"eth_chainId"}'

async function post(body, { to = url, ...options } = {}) {
  const [response] = await once(request(to, { method: 'POST', ...options }).end(body), 'response')
  const answer = await text(response)
  return { status: response.statusCode, headers: response.headers, body: answer && JSON.parse(answer) }
}

test('it is on loopback, behind a secret', async () => {
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{48}$/)
  expect((await post(call, { to: `${url}/` })).body).toEqual({ jsonrpc: '2.0', id: 1, result: 'eth_chainId' })
})

test.each([
  ['no secret', { to: new URL('/', url) }, 401],
  ['a wrong secret', { to: new URL(`/${'0'.repeat(48)}`, url) }, 401],
  ['a page', { headers: { origin: 'https://app.example' } }, 403],
  ['a sandboxed page', { headers: { origin: 'null' } }, 403],
  ['a page that hides its origin', { headers: { 'sec-fetch-site': 'cross-site' } }, 403],
  ['a rebound name', { headers: { host: 'localhost.example:80' } }, 403],
  ['PUT', { method: 'PUT' }, 405],
])('%s reaches nothing', async (_, options, status) => {
  const response = await post(call, options)
  expect(response.status).toBe(status)
  expect(response.headers).not.toHaveProperty('access-control-allow-origin')
  expect(asked).not.toHaveBeenCalled()
})

test.each([
  ['{', -32700],
  ['[]', -32600],
  ['null', -32600],
  [`[${Array(101).fill(call)}]`, -32600],
  [call + ' '.repeat(2 ** 20), -32602],
])('a bad body is refused (%#)', async (body, code) => {
  expect((await post(body)).body.error.code).toBe(code)
  expect(asked).not.toHaveBeenCalled()
})

test('a batch keeps its ids and errors, and a notification gets no answer', async () => {
  const batch = [{ id: 'a', method: 'one' }, { method: 'silent' }, { id: 0, method: 'refused' }, 7]
  expect((await post(JSON.stringify(batch))).body).toMatchObject([
    { id: 'a', result: 'one' },
    { id: 0, error: { code: -32003, message: 'No.', data: { reason: 'POLICY_DENIED' } } },
    { id: null, error: { code: -32600 } },
  ])
  expect(await post('{"method":"silent"}')).toMatchObject({ status: 204, body: '' })
})

test('the command needs a paired agent and a free port, keeps to --chain, and withdraws what waits on Ctrl-C', async () => {
  const bridge = await installedBridge()
  const rpc = (...args) => bridge.start(['rpc', '--agent', 'bot', ...args])
  expect(await rpc().ended).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('pair bot') })
  storeCredential(bridge.home, 'bot', { wallet: 'aaaaaaaa', credential: `0x${'11'.repeat(32)}` })
  expect(await rpc('--port', new URL(url).port).ended).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('in use'),
  })

  const wallet = await scriptedWallet(bridge, 'aaaaaaaa', ({ json }) => json.includes('switch') && { result: null })
  const running = rpc('--chain', '0x2105')
  post(call, { to: await running.firstLine }).catch(() => undefined)
  await eventually(() => expect(wallet.lines[1]).toMatchObject({ chain: 8453 }))
  const stopped = running.stop('SIGINT')
  await eventually(() => expect(wallet.messages).toContainEqual(expect.objectContaining({ text: 'withdraw\n' })))
  wallet.lines[1].reply({ result: null })
  expect((await stopped).status).toBe(0)
})

test('without --chain, the command keeps to the chain of its first request', async () => {
  const bridge = await installedBridge()
  storeCredential(bridge.home, 'bot', { wallet: 'aaaaaaaa', credential: `0x${'11'.repeat(32)}` })
  const defaults = ['0xa', '0x1']
  const wallet = await scriptedWallet(bridge, 'aaaaaaaa', ({ json }) => ({
    result: json.includes('eth_chainId') ? defaults.shift() : null,
  }))
  const to = await bridge.start(['rpc', '--agent', 'bot']).firstLine
  for (const _ of ['first', 'second']) await post('{"id":1,"method":"eth_blockNumber"}', { to })
  expect(wallet.lines.filter(({ json }) => json.includes('blockNumber')).map(({ chain }) => chain)).toEqual([10, 10])
})
