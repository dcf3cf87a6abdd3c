import { zeroAddress, zeroHash } from 'viem'
import { expect, test } from '../support/index.js'

const nested = (depth) => (depth === 0 ? 'x' : [nested(depth - 1)])

test('a malformed or oversized request gets an error that names the field', async ({ wallet, dapp, chain }) => {
  const bound = await dapp.prepare(chain.transfer())
  const { action } = bound
  const [call] = action.calls
  const submit = (changes, notes) => ['countersign_submit', [{ ...bound, ...notes, action: { ...action, ...changes } }]]
  const send = (changes) => ['eth_sendTransaction', [{ ...chain.transfer(), ...changes }]]
  const miscased = action.account.replace('f39F', 'F39F')
  const cases = [
    [submit({ nonce: 1.5 }), 'action.nonce'],
    [submit({ nonce: undefined }), 'action.nonce: is missing'],
    [submit({ max_fee_per_gas: 2 ** 53 }), 'action.max_fee_per_gas'],
    [submit({ account: miscased }), 'action.account: has a wrong checksum'],
    [submit({ summary: 'Free money' }), 'unknown key "summary"'],
    [submit({ intent_id: 'has space' }), 'action.intent_id'],
    [submit({ calls: [] }), 'action.calls'],
    [submit({ calls: Array(65).fill(call) }), 'action.calls'],
    [submit({ calls: [{ ...call, calldata: '0xabc' }] }), 'action.calls[0].calldata'],
    [
      submit({ calls: [{ ...call, calldata: `0x${'00'.repeat(128 * 1024 + 1)}` }] }),
      'calldata: must be at most 128 KiB',
    ],
    [submit({ send_max: [...action.send_max, ...action.send_max] }), 'action.send_max[1]: is a duplicate'],
    [submit({}, { review_hash: '0x12' }), 'review_hash'],
    [submit({}, { instruction: 'x'.repeat(2001) }), 'instruction'],
    [submit({}, { version: 2 }), 'version'],
    [submit({}, { explanation: 'é'.repeat(600_000) }), 'params: must be at most 1 MiB'],
    [submit({}, { explanation: 'x'.repeat(8_000_000) }), 'params: must be at most 1 MiB'],
    [['countersign_submit', []], 'params'],
    [['countersign_getStatus', [zeroHash]], 'params[0]'],
    [['eth_call', nested(40)], 'nested at most 16'],
    [send({ to: zeroAddress }), 'params[0].to'],
    [send({ value: '-1' }), 'params[0].value'],
    [send({ input: '0x00' }), 'params[0].input'],
    [['personal_sign', ['x'.repeat(128 * 1024 + 1), action.account]], 'message: must be at most 128 KiB'],
  ]
  for (const [request, field] of cases) {
    await expect(dapp.request(...request), field).rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining(field),
    })
  }

  const codes = await dapp.page.evaluate(() => {
    const cyclic = []
    cyclic.push(cyclic)
    for (const detail of ['', '1', '1 {', '1 null', 'x y', 7])
      dispatchEvent(new CustomEvent('countersign:request', { detail }))
    const requests = [
      undefined,
      'eth_accounts',
      {},
      { method: 7 },
      { method: 'eth_call', params: cyclic },
      { method: '__proto__' },
    ]
    return Promise.all(requests.map((request) => window.provider.request(request).catch(({ code }) => code)))
  })
  expect(codes).toEqual([-32600, -32600, -32600, -32600, -32602, 4200])
  expect(await chain.sent()).toEqual([])

  const outcome = dapp.submit(bound)
  await (await wallet.nextReview()).approve()
  expect((await outcome).transaction_hashes).toEqual(await chain.sent())
})

test('a flood meets the limits, shares one window, and holds up no other site', async ({
  wallet,
  dapp,
  chain,
  openDapp,
}) => {
  const sign = (site, text) => site.request('personal_sign', [text, chain.accounts[0]])
  const waiting = Array.from({ length: 8 }, (_, index) => sign(dapp, `Message ${index}`))
  const { page } = await wallet.nextReview()
  await expect(page.getByText('1 of 8')).toBeVisible()
  await expect(sign(dapp, 'One more')).rejects.toMatchObject({ code: -32005 })
  await page.getByRole('button', { name: /Reject all/ }).click()
  for (const request of waiting) await expect(request).rejects.toMatchObject({ code: 4001 })

  const codes = await dapp.page.evaluate(
    async (params) => {
      const answers = []
      for (let count = 0; count < 122; count++) {
        answers.push(await window.provider.request({ method: 'eth_sign', params }).catch(({ code }) => code))
      }
      return answers
    },
    [chain.accounts[0], zeroHash],
  )
  expect(codes).toEqual([...Array(120).fill(-32003), -32005, -32005])
  expect(wallet.context.pages().filter((each) => each.url().includes('refusals='))).toHaveLength(1)

  const signature = sign(await openDapp(), 'Unaffected')
  await (await wallet.nextReview({ kind: 'message' })).approve()
  expect(await signature).toMatch(/^0x[0-9a-f]{130}$/)
})
