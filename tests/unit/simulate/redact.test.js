import { expect, test } from 'vitest'
import { openNetwork } from '../../../lib/chain/rpc/network.ts'
import { toReply } from '../../../lib/chain/rpc/reply.ts'

const nameOf = (url) => openNetwork({ id: 1, name: 'One', rpcUrls: [url] }).endpoints[0].name

const keys = ['0f3a9c41d2e84b7f9a60c5d1e2f3a4b5', '0f3a9c41-d2e8-4b7f-9a60-c5d1e2f3a4b5', 'QwErTyUiOpAsDfGhJkLzXcVbNm']

test.for(keys)("a key in an RPC's subdomain is in neither its name nor its errors: %s", (key) => {
  const url = `https://${key}.eth.rpc.example:8443/`
  expect(nameOf(url)).toBe('RPC 1 (….eth.rpc.example:8443)')
  const reply = toReply({ error: { code: -32000, message: `Key ${key} is over its quota` } }, url)
  expect(reply.message).toBe('Key … is over its quota')
})

test.for([
  'arb1.arbitrum.io',
  'ethereum-sepolia-rpc.publicnode.com',
  'node.eu-central-1.rpc.example',
  'rpc.web3infrastructure.example',
  '127.0.0.1:8545',
  '[::1]:8545',
])('a host with no key is named in full: %s', (host) => {
  expect(nameOf(`https://${host}/v3/key0123456789`)).toBe(`RPC 1 (${host})`)
})

test("an error's data loses every key of the URL, and revert data stays whole", () => {
  const url = `https://${keys[0]}.rpc.example/8453/${keys[2]}?key=${keys[1]}`
  const dataOf = (data) => toReply({ error: { code: 3, message: 'No', data } }, url).data
  expect(dataOf(`Over the quota of ${url}`)).toBe('Over the quota of https://….rpc.example/…/…?key=…')
  expect(dataOf({ tried: [{ [keys[1]]: keys[2], status: 429 }], cause: null, data: '0x08c379a08453' })).toEqual({
    tried: [{ '…': '…', status: 429 }],
    cause: null,
    data: '0x08c379a08453',
  })
  const deep = JSON.parse(`${'['.repeat(100_000)}"${keys[0]}"${']'.repeat(100_000)}`)
  expect(JSON.stringify(dataOf(deep))).toBe('[[[[[[[[null]]]]]]]]')
})

test.for([
  ['/?key=s3cr%2Bet%2FKey99', 'key%3Ds3cr%252Bet%252FKey99', 'key%3D…'],
  ['/0xdeadbeef12345678', '0xdeadbeef12345678', '…'],
  ['/0xdeadbeef12345678', 'deadbeef12345678', '…'],
  ['/cafe0123abcd4567', '0xcafe0123abcd4567', '…'],
  ['/0x08c379a0', '0x08c379a00020', '0x08c379a00020'],
  ['/8453', 'Reverted 0x08c379a08453 on 8453', 'Reverted 0x08c379a08453 on …'],
])('with the path %s, the data %s becomes %s', ([path, data, told]) => {
  expect(toReply({ error: { code: 3, message: 'No', data } }, `https://rpc.example${path}`).data).toBe(told)
})
