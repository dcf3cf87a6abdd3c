import { afterEach, expect, test, vi } from 'vitest'
import { announce } from '../../lib/inpage/announce.ts'
import { listen, post, toProvider, toRelay } from '../../lib/inpage/channel.ts'
import { createProvider } from '../../lib/inpage/provider.ts'

afterEach(() => void vi.useRealTimers().unstubAllGlobals())

/** A page whose relay answers as for a connected site. The relay starts after `early` has run. */
function openPage(early) {
  vi.useFakeTimers()
  vi.stubGlobal('window', new EventTarget())
  const [made, asked] = [createProvider(), []]
  announce(made, '')
  early?.(made.provider)
  listen(toRelay, (id, json) => {
    asked.push(JSON.parse(json).method)
    queueMicrotask(() => post(toProvider, id, JSON.stringify({ state: { accounts: ['0xabc'], chainId: '0xa' } })))
  })
  return { provider: made.provider, asked }
}

test('a page that never looks for a wallet asks nothing, and another wallet can take window.ethereum', async () => {
  const { asked } = openPage()
  window.ethereum = 'theirs'
  expect(Object.getOwnPropertyDescriptor(window, 'ethereum')).toMatchObject({ value: 'theirs', writable: true })
  await vi.runAllTimersAsync()
  expect(asked).toEqual([])
})

test.each([
  ['window.ethereum', () => window.ethereum],
  ['isMetaMask', (provider) => provider.isMetaMask],
])('reading %s loads the state, even before the relay has started', async (_, detect) => {
  const { provider, asked } = openPage(detect)
  await vi.runAllTimersAsync()
  expect([provider.selectedAddress, provider.chainId, provider.networkVersion]).toEqual(['0xabc', '0xa', '10'])
  expect(asked).toEqual(['eth_chainId'])
})

test('listeners are counted, listed and removed as in an EventEmitter', () => {
  const { provider } = openPage()
  const [always, once] = [() => {}, () => {}]
  expect(provider.setMaxListeners(100).addListener('message', always).once('message', once) === provider).toBe(true)
  expect([provider.listenerCount('message'), provider.listeners('message')]).toEqual([2, [always, once]])
  expect(provider.off('message', once).listeners('message')).toEqual([always])
  expect(provider.removeAllListeners().listenerCount('message')).toBe(0)
})
