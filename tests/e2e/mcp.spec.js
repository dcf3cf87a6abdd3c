import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { parseEther } from 'viem'
import { shown } from '../support/approving.js'
import { countersign } from '../support/command.js'
import { inWorker } from '../support/faults.js'
import { expect, test, usdc } from '../support/index.js'
import { connectMcp, mcpCommand } from '../support/mcp.js'
import { field, press } from '../support/popup.js'

test('an MCP client proposes two swaps to a locked wallet, and both are approved, mined and reconciled', async ({
  wallet,
  bridge,
  pairAgent,
  chain,
  expectNothingSent,
}) => {
  await pairAgent('treasury')
  await wallet.lock()
  const { client, call } = await connectMcp(new StdioClientTransport(mcpCommand(bridge, 'treasury')))
  expect(await call('get_context')).toMatchObject({
    requester: 'agent:treasury',
    locked: true,
    directory: expect.arrayContaining([{ name: 'USDC', address: chain.addresses.usdc, kind: 'book' }]),
  })
  // Both sell the same token into the same pool: the second needs its own allowance, and room for the first's impact.
  const swap = (intent_id, token_out, amount_in) =>
    call('propose_swap', { intent_id, token_in: 'USDC', token_out, amount_in })
  const proposed = [await swap('first', 'WETH', '1000'), await swap('second', 'ETH', '2500.5')]
  const status = ({ proposal_hash }, timeout_seconds) => call('wait_for_status', { proposal_hash, timeout_seconds })
  for (const each of proposed) expect(await status(each, 0)).toMatchObject({ isError: false, state: 'queued' })
  await expectNothingSent()

  // No test can reach the system's own notification, so its click is raised in the worker.
  const opening = wallet.context.waitForEvent('page')
  await inWorker(wallet, () => void chrome.notifications.onClicked.dispatch('inbox'))
  const popup = await opening
  await field(popup, 'Password').fill(wallet.password)
  await press(popup, 'Unlock')
  await press(popup, 'Review all 2, one after another')
  const outcomes = Promise.all(proposed.map((each) => status(each, 45)))
  for (const sent of ['1,000 USDC', '2,500.5 USDC']) {
    const review = await wallet.nextReview()
    expect(shown(review.card, 'Send')).toContain(sent)
    await review.approve()
  }
  const done = { state: 'reconciled', transaction_hashes: [expect.any(String), expect.any(String)] }
  expect(await outcomes).toMatchObject([done, done])
  expect((await outcomes).map(({ reason }) => reason)).toEqual([undefined, undefined])

  expect(await chain.balanceOf(chain.addresses.usdc)).toBe(usdc(100_000 - 3500.5))
  expect(await chain.balanceOf(chain.addresses.weth)).toBe(parseEther(proposed[0].expected.amount))
  expect(await chain.allowance(chain.addresses.usdc)).toBe(0n)
  expect(await swap('first', 'WETH', '1000')).toMatchObject({
    isError: true,
    refused: { reason: 'INTENT_ALREADY_SIGNED' },
  })
  expect(countersign(['verify', '-'], await wallet.journal()).stdout).toMatch(/Proposals: 2\n.*signed as approved: 4/s)
  await client.close()
})
