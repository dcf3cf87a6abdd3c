import { createHash } from 'node:crypto'
import { zeroHash } from 'viem'
import { hashOfSteps, rehash, secondsFromNow } from '../support/actions.js'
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

test('an action built from the protocol alone, with no help from the wallet, is accepted', async ({
  wallet,
  dapp,
  chain,
}) => {
  const { requester, account, chain_id, policy_version } = await dapp.request('countersign_getContext')
  const { router, weth } = chain.addresses
  const [dollars, ether] = [chain.addresses.usdc, weth].map((token) => `erc20:${token.toLowerCase()}`)
  const [amountIn, block] = [usdc(1000), await chain.publicClient.getBlock()]
  const out = await chain.quote(amountIn, [chain.addresses.usdc, weth])
  const amountOutMin = out - out / 200n
  const grant = { asset: dollars, spender: router, amount: String(amountIn) }
  const movements = [
    { asset: dollars, holder: account, change: -amountIn },
    { asset: ether, holder: account, change: out },
  ].sort((a, b) => a.asset.localeCompare(b.asset))
  const callOf = ({ to, data }, method) => ({ target: to, value: '0', method, calldata: data, gas_limit: 300_000 })
  const action = {
    ...{ intent_id: 'by-hand', requester, chain_id, account, nonce: 0, policy_version, quote_id: '', slippage_bps: 50 },
    calls: [
      callOf(chain.approve(), 'approve(address,uint256)'),
      callOf(await chain.swap({ amountOutMin }), 'swapExactTokensForTokens(uint256,uint256,address[],address,uint256)'),
    ],
    max_fee_per_gas: '3000000000',
    max_priority_fee_per_gas: '1000000000',
    send_max: [{ asset: dollars, amount: String(amountIn) }],
    receive_min: [{ asset: ether, amount: String(amountOutMin), recipient: account }],
    grant_max: [grant],
    state_block: Number(block.number),
    state_block_hash: block.hash,
    simulation_hash: hashOfSteps([
      { movements: [], grants: [grant] },
      { movements, grants: [] },
    ]),
    expires_at: secondsFromNow(120),
  }
  const outcome = dapp.submit(rehash({ action }))
  await (await wallet.nextReview()).approve()
  await chain.receipt((await outcome).transaction_hashes[1])
  expect(await chain.balanceOf(weth)).toBe(out)
})
