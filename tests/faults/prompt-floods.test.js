import { toHex } from 'viem'
import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { startChain } from '../support/chain.js'
import { hostedWallet } from '../support/hosted.js'

let chain
beforeAll(async () => {
  chain = await startChain()
  return chain.stop
})

const tooMany = (words) => ({ code: -32005, message: expect.stringContaining(words) })

async function start() {
  const wallet = await hostedWallet(chain)
  onTestFinished(wallet.close)
  const view = () => wallet.owner('queue.view')
  const waiting = (count) =>
    expect.poll(async () => (await view())?.waiting.length ?? 0, { timeout: 10_000 }).toBe(count)
  return { ...wallet, view, waiting }
}

function addChains(page, count) {
  const rpcUrls = Array.from({ length: 8 }, (_, at) => `https://rpc.example/${at}/${'k'.repeat(2000)}`)
  return Array.from({ length: count }, (_, at) =>
    page.request('wallet_addEthereumChain', [{ chainId: toHex(900_000 + at), chainName: 'Flood', rpcUrls }]),
  )
}

const frames = (wallet, tab, count) =>
  Array.from({ length: count }, (_, at) => wallet.site(`https://s${at}.t${tab}.example`, tab))
const codesOf = async (outcomes) => (await Promise.allSettled(outcomes)).map(({ reason }) => reason.code)

test('27 origins in one tab get 12 prompts, which one click clears without touching another site', async () => {
  const wallet = await start()
  const flood = frames(wallet, 1, 27).flatMap((page) => addChains(page, 8))
  await expect(flood.at(-1)).rejects.toMatchObject(tooMany("12 of this tab's"))
  const honest = wallet.site('https://honest.example').request('eth_requestAccounts')
  await wallet.waiting(13)
  expect(JSON.stringify([...wallet.machine.session]).length).toBeLessThan(300_000)
  const { id, fromRequester, fromSameTab } = await wallet.view()
  expect(fromRequester + fromSameTab).toBe(12)
  await wallet.owner('queue.rejectAll', { id })
  expect((await codesOf(flood)).filter((code) => code === 4001)).toHaveLength(12)
  await wallet.waiting(1)
  await wallet.owner('prompt.accept', { id: (await wallet.view()).id })
  expect(await honest).toHaveLength(1)
})

test('when all tabs together have no room, the fullest gives way to a site that asks for little', async () => {
  const wallet = await start()
  const flood = [1, 2, 3, 4].flatMap((tab) => frames(wallet, tab, 2).flatMap((page) => addChains(page, 6)))
  await wallet.waiting(48)
  wallet.site('https://honest.example').request('eth_requestAccounts')
  await expect(Promise.race(flood)).rejects.toMatchObject(tooMany('48 questions'))
  await wallet.waiting(48)
  await wallet.owner('queue.show', { id: (await wallet.view()).waiting.at(-1) })
  expect(await wallet.view()).toMatchObject({ requester: 'https://honest.example' })
})

test('a prompt ends with the last page that asked it, and the window closes', async () => {
  const wallet = await start()
  const pages = [wallet.site('https://twice.example'), wallet.site('https://twice.example')]
  for (const page of pages) page.request('eth_requestAccounts')
  addChains(pages[0], 1)
  await wallet.waiting(2)
  pages[0].leave()
  await wallet.waiting(1)
  expect((await wallet.view()).screen.prompt.kind).toBe('connect')
  pages[1].leave()
  await wallet.waiting(0)
  await expect.poll(() => wallet.machine.windows.size).toBe(0)
})

test('a new worker keeps the prompts of pages that are still there, and only those', async () => {
  const wallet = await start()
  const [gone, stays] = [wallet.site('https://gone.example'), wallet.site('https://stays.example')]
  gone.request('eth_requestAccounts')
  const connected = stays.request('eth_requestAccounts')
  await wallet.waiting(2)
  gone.leave({ isHeard: false })
  await wallet.stopWorker()
  await wallet.waiting(1)
  await wallet.owner('prompt.accept', { id: (await wallet.view()).id })
  expect(await connected).toHaveLength(1)
})

test('a frame that asks and leaves again and again must wait a minute', async () => {
  const wallet = await start()
  const [last, ...others] = frames(wallet, 1, 4)
  for (const page of others) {
    addChains(page, 8)
    await wallet.waiting(8)
    page.leave()
    await wallet.waiting(0)
  }
  await expect(last.request('eth_requestAccounts')).rejects.toMatchObject(tooMany('Wait a minute'))
  wallet.moveClock(61)
  last.request('eth_requestAccounts')
  await wallet.waiting(1)
})

test("one tab's switches of chain do not push out the choice of a site in another", async () => {
  const wallet = await start()
  const chains = [chain.id, 5].map((id) => ({ id, name: `Chain ${id}`, rpcUrls: [chain.url] }))
  await wallet.owner('chains.replace', { chains })
  const honest = wallet.site('https://honest.example')
  for (const page of [honest, ...frames(wallet, 1, 110)])
    await page.request('wallet_switchEthereumChain', [{ chainId: '0x5' }])
  expect(await honest.request('eth_chainId')).toBe('0x5')
})

test('refusals that quote large requests stay within their share of session storage', async () => {
  const wallet = await start()
  const [account] = await wallet.dapp.request('eth_accounts')
  const members = Array.from({ length: 400 }, (_, at) => ({ name: `m${at}`.padEnd(64, 'x'), type: 'bytes1' }))
  const message = Object.fromEntries(members.map(({ name }) => [name, '0x01']))
  const typed = { types: { Big: members }, primaryType: 'Big', domain: { verifyingContract: account }, message }
  for (let count = 0; count < 20; count++) {
    await expect(wallet.dapp.request('eth_signTypedData_v4', [account, typed])).rejects.toMatchObject({
      data: { reason: 'OPAQUE_PAYLOAD' },
    })
  }
  await expect
    .poll(async () => (await wallet.owner('refusals.list', { requester: wallet.dapp.origin })).length)
    .toBeGreaterThan(10)
  expect(JSON.stringify(wallet.machine.session.get('notices')).length).toBeLessThan(500_100)
})
