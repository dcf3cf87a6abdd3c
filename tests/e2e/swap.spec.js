import { createHash } from 'node:crypto'
import { zeroHash } from 'viem'
import { expect, test, usdc } from '../support/index.js'
import { checkScreen } from '../support/screens.js'

test('a bound swap is shown, approved, and mined with every field as approved', async ({ wallet, dapp, chain }) => {
  const calls = [chain.approve(), await chain.swap({ amountIn: usdc(1000) })]
  const { action, review_hash } = await dapp.prepare(calls, { intent_id: 'swap-1', quote_id: 'q-7' })
  const outcome = dapp.submit({ action, review_hash, instruction: 'Swap 1,000 USDC for WETH' })

  const review = await wallet.nextReview()
  expect(review.card).toMatchObject({ kind: 'action', reviewHash: review_hash, changes: [] })
  const row = (label) => review.card.rows.find((each) => each.label === label)?.value
  expect(row('Send')).toContain('1,000 USDC')
  expect(row('Receive at least')).toContain('WETH')
  expect(await dapp.status(review_hash)).toEqual({ state: 'in_review', transaction_hashes: [] })
  await checkScreen(review.page, 'swap')
  await review.approve()

  const { transaction_hashes: hashes } = await outcome
  await expect.poll(() => dapp.status(review_hash)).toEqual({ state: 'reconciled', transaction_hashes: hashes })
  expect(await chain.sent()).toEqual(hashes)
  for (const [index, call] of action.calls.entries()) {
    expect(await chain.publicClient.getTransaction({ hash: hashes[index] })).toMatchObject({
      type: 'eip1559',
      chainId: action.chain_id,
      from: action.account.toLowerCase(),
      nonce: action.nonce + index,
      to: call.target.toLowerCase(),
      value: BigInt(call.value),
      input: call.calldata,
      gas: BigInt(call.gas_limit),
      maxFeePerGas: BigInt(action.max_fee_per_gas),
      maxPriorityFeePerGas: BigInt(action.max_priority_fee_per_gas),
      accessList: [],
    })
  }
  expect(await chain.balanceOf(chain.addresses.weth)).toBeGreaterThanOrEqual(BigInt(action.receive_min[0].amount))

  await test.step('the same hash gives the stored result', async () => {
    expect(await dapp.submit({ action, review_hash })).toEqual({ review_hash, transaction_hashes: hashes })
    expect(await chain.sent()).toEqual(hashes)
  })

  await test.step('the journal has every state, in a chain of hashes', async () => {
    const lines = (await wallet.journal()).trim().split('\n')
    const entries = lines.map((line) => JSON.parse(line))
    const states = entries.filter((entry) => entry.review_hash === review_hash && entry.event === 'transition')
    expect(states.map(({ state }) => state).join(' ')).toBe(
      'received bound simulated allowed in_review approved signed submitted confirmed reconciled',
    )
    for (const [index, { hash, prev }] of entries.entries()) {
      const body = lines[index].replace(/,"hash":"0x\w{64}"}$/, '}')
      expect(hash).toBe(`0x${createHash('sha256').update(body).digest('hex')}`)
      expect(prev).toBe(entries[index - 1]?.hash ?? zeroHash)
    }
  })
})
