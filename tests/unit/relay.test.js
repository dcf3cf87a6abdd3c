import { expect, onTestFinished, test, vi } from 'vitest'
import { listen, post, toProvider, toRelay } from '../../lib/inpage/channel.ts'
import { startRelay } from '../../lib/inpage/relay.ts'

// A browser test cannot stage this race: the port opens just as the extension is unloaded, and is never closed.
test('a request on a port that outlives the extension fails with 4900, and only then', () => {
  vi.useFakeTimers()
  vi.stubGlobal('window', new EventTarget())
  onTestFinished(() => void vi.useRealTimers().unstubAllGlobals())
  const silent = { addListener() {} }
  const [sent, replies] = [[], []]
  const runtime = {
    id: 'countersign',
    onMessage: silent,
    connect() {
      if (!runtime.id) throw new Error('Extension context invalidated.')
      return { postMessage: ({ json }) => sent.push(json), onMessage: silent, onDisconnect: silent }
    },
  }
  startRelay(runtime)
  listen(toProvider, (id, json) => replies.push([id, JSON.parse(json).error.code]))

  post(toRelay, 7, '{"method":"eth_requestAccounts"}')
  vi.advanceTimersByTime(60_000)
  expect({ sent, replies }).toEqual({ sent: ['{"method":"eth_requestAccounts"}'], replies: [] })

  runtime.id = undefined
  vi.runAllTimers()
  expect(replies).toEqual([[7, 4900]])
})
