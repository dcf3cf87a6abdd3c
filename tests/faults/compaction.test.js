import { serialize } from 'node:v8'
import { beforeAll, expect, test } from 'vitest'
import { compacted, noDutyLeft, verifyTexts } from '../support/ageing.js'
import { usdc } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { walletOn } from '../support/hosted-cards.js'

let chain
beforeAll(async () => {
  chain = await startChain()
  return chain.stop
})

function permit() {
  const members = 'address owner,address spender,uint256 value,uint256 nonce,uint256 deadline'.split(',')
  const { usdc: verifyingContract, router: spender } = chain.addresses
  return {
    types: { Permit: members.map((each) => ({ type: each.split(' ')[0], name: each.split(' ')[1] })) },
    primaryType: 'Permit',
    domain: { name: 'USDC', version: '1', chainId: chain.id, verifyingContract },
    message: {
      owner: chain.accounts[0],
      spender,
      value: 1e6,
      nonce: 0,
      deadline: Math.floor(Date.now() / 1000) + 3600,
    },
  }
}

/** The review, its journal entries and its row of the page's index, as the browser serialises them. */
async function storedBytes(wallet, id) {
  const rows = (await Promise.all(['reviews', 'journal', 'packs', 'topics'].map((name) => wallet.all(name)))).flat()
  const own = rows.filter((row) => (row.review ?? row.id) === id)
  const marks = rows.filter(({ pack }) => pack && own.some(({ seq }) => seq === pack))
  return [...own, ...marks].reduce((total, row) => total + serialize(row).length, 0)
}

const withoutCheckpoint = (text) => text.replace(/[^\n]*\n$/, '')

test('an ended review takes under 10 kB, and all that the owner and the site can read of it stays the same', async () => {
  await chain.send(chain.approve({ amount: usdc(5000) }))
  const wallet = await walletOn(chain)
  const { dapp, owner } = wallet
  const requests = {
    send: async () => dapp.send(chain.transfer()),
    swap: async () => dapp.send(await chain.swap()),
    permit: async () => dapp.request('eth_signTypedData_v4', [chain.accounts[0], permit()]),
  }
  const cards = {}
  for (const [name, request] of Object.entries(requests)) {
    for (const answer of ['approve', 'reject']) {
      const outcome = Promise.allSettled([request()])
      const card = await wallet.newCard()
      cards[`${answer} ${name}`] = card
      await wallet[answer](card)
      await outcome
      if (answer === 'approve' && name !== 'permit') {
        await wallet.until(async () => (await dapp.status(card.reviewHash)).state === 'reconciled')
      }
    }
  }
  const views = async () => ({
    activity: await owner('activity.list', { account: chain.accounts[0] }),
    list: await owner('journal.list', { search: '' }),
    found: await owner('journal.list', { search: 'swap' }),
    csv: await owner('journal.exportCsv'),
    timelines: await Promise.all(Object.values(cards).map(({ id }) => owner('journal.timeline', { of: id }))),
    statuses: await Promise.all(Object.values(cards).map(({ reviewHash }) => dapp.status(reviewHash))),
    lines: withoutCheckpoint(await wallet.journal()),
  })
  const before = await views()
  wallet.moveClock(21 * 60)
  await noDutyLeft(wallet)
  await compacted(wallet)

  for (const [name, { id }] of Object.entries(cards)) expect(await storedBytes(wallet, id), name).toBeLessThan(10_000)
  // The end of its watch makes a transaction final.
  const statuses = before.statuses.map((each) => (each.state === 'reconciled' ? { ...each, final: true } : each))
  expect(await views()).toEqual({ ...before, statuses })
  // The newest entry is in a pack, and the next is chained to it.
  await owner('sites.connect', { origin: 'https://next.example' })
  expect(await verifyTexts(await wallet.journal())).toMatchObject({ reviews: 6, transactions: 2, messages: 1 })
})

test('a revision is compared with a card that was compacted, and with the changes that it left unanswered', async () => {
  const wallet = await walletOn(chain)
  async function revise(terms) {
    const call = chain.transfer(terms)
    const calls = [{ target: call.to, calldata: call.data }]
    wallet.dapp.request('countersign_submit', [
      await wallet.dapp.request('countersign_prepare', [{ calls, intent_id: 'rent' }]),
    ])
    return wallet.newCard()
  }
  await revise({ amount: usdc(100) })
  await wallet.dapp.request('countersign_cancel', [(await revise({ amount: usdc(200) })).reviewHash])
  await compacted(wallet)
  expect((await wallet.all('reviews')).map(({ terms }) => terms)).toEqual([[], []])
  wallet.moveClock(-wallet.machine.offsetMs / 1000)
  await wallet.until(async () => (await wallet.journalRows()).at(-1).line.includes('clock_set_back'))
  const { changes } = await revise({ amount: usdc(200) })
  expect(changes).toContainEqual([
    'Send at most',
    expect.stringMatching(/^100 USDC/),
    expect.stringMatching(/^200 USDC/),
  ])
})

test('a damaged pack loses only its own entries, and the export shows the gap', async () => {
  const wallet = await walletOn(chain)
  for (const text of ['one', 'two']) {
    wallet.dapp.request('personal_sign', [text, chain.accounts[0]])
    await wallet.reject(await wallet.newCard())
  }
  await compacted(wallet)
  const [damaged, sound] = await wallet.all('packs')
  await wallet.put('packs', { ...damaged, rows: damaged.rows.slice(0, -9) })
  const titlesOf = async ({ review }) =>
    (await wallet.owner('journal.timeline', { of: review })).items.map(({ title }) => title)
  expect(new Set(await titlesOf(damaged))).toEqual(new Set(['This entry cannot be shown']))
  expect(await titlesOf(sound)).toContain('You rejected it')
  await expect(verifyTexts(await wallet.journal())).rejects.toThrow(`entry ${damaged.seq} is due`)
})
