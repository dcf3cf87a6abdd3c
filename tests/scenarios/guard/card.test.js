import { encodeDeployData, formatEther, maxUint256, parseAbi } from 'viem'
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest'
import { delegate, enforcers } from '../../../lib/core/action/guard/contracts.ts'
import { plainText } from '../../../lib/core/card/values.ts'
import { artifact } from '../../support/artifacts.js'
import { usdc } from '../../support/calls.js'
import { delegateIn, guardedSteps, guardedWallet, settled, startGuardedChain } from '../../support/guard.js'
import { linesOf, taughtWallet } from '../../support/taught.js'

let chain
let snapshot

beforeAll(async () => {
  chain = await startGuardedChain()
})
beforeEach(async () => {
  snapshot = await chain.rpc('evm_snapshot')
})
afterEach(async () => {
  await chain.rpc('anvil_dropAllTransactions')
  await chain.setAutomine(true)
  await chain.rpc('evm_revert', [snapshot])
})
afterAll(() => chain.stop())

const lineOf = (card, label) => linesOf(card).find((line) => line.startsWith(`${label}:`))
const warningsOf = ({ warnings }) => warnings.map(({ text }) => text).join('\n')
const scope = () => ({ chainId: chain.id, account: chain.accounts[0] })
const batchOf = ({ dapp }, calls) =>
  dapp.request('wallet_sendCalls', [{ calls: calls.map(({ to, data, value }) => ({ to, data, value })) }])
const honestSwap = async () => [chain.approve(), await chain.swap()]

/** The open card in front, with its diff, once it is another than `earlier`. */
const cardAfter = (wallet, earlier) =>
  wallet.until(async () => {
    const { id, screen } = (await wallet.owner('queue.view')) ?? {}
    return screen?.status === 'open' && id !== earlier.id && { id, ...screen.card, diff: screen.diff }
  })

describe('a guarded card', () => {
  test('says what the chain enforces, and gives the gas and the fee that are signed', async () => {
    const wallet = await guardedWallet(chain)
    const card = await wallet.cardOf(wallet.sendCalls(await honestSwap()))
    expect(card.warnings).toEqual([])
    expect(lineOf(card, 'Send')).toBe('Send: 1,000 USDC (enforced by the guard)')
    expect(lineOf(card, 'Receive at least')).toMatch(/ WETH \(enforced by the guard\)$/)
    expect(lineOf(card, 'Guard')).toMatch(/^Guard: All or nothing/)
    expect(lineOf(card, 'Not guarded')).toMatch(/^Not guarded: allowances and any other asset/)
    expect(lineOf(card, 'The call sets')).toBeUndefined()
    expect(card.edits.guard).toBeUndefined()

    await wallet.approve(card)
    const review = await settled(wallet, card.id)
    const [{ hash }] = review.delivery.transactions
    const { gas, maxFeePerGas } = await chain.publicClient.getTransaction({ hash })
    const fee = `${formatEther(gas * maxFeePerGas)} ETH`
    expect(lineOf({ rows: card.bound }, 'Gas limit')).toBe(`Gas limit: ${gas.toLocaleString('en')}`)
    expect(lineOf(card, 'Network fee')).toContain(`at most ${fee}`)
    expect(plainText(card.edits.fee.levels[1].amount)).toBe(fee)
    expect(plainText(review.terms.find(({ key }) => key === 'Network fee').value)).toBe(fee)
  })

  test('gives what the guard adds to the gas of the same calls sent one by one', async () => {
    const wallet = await guardedWallet(chain)
    // A pair's swap costs less in the second of its last change, so both runs must come later than that.
    await chain.rpc('evm_increaseTime', [2])
    await chain.mine()
    const [calls, before] = [await honestSwap(), await chain.rpc('evm_snapshot')]
    const apart = (await chain.send(calls[0])).gasUsed + (await chain.send(calls[1])).gasUsed
    await chain.rpc('evm_revert', [before])
    const { card, delivery } = await wallet.carryOut(wallet.sendCalls(calls))
    const { gasUsed, effectiveGasPrice } = await chain.receipt(delivery.transactions[0].hash)
    const added = Number(formatEther((gasUsed - apart) * effectiveGasPrice))
    const said = Number(/the guard adds about ([\d.]+) ETH/.exec(lineOf(card, 'Network fee'))[1])
    expect(Math.abs(said - added)).toBeLessThan(added / 10)
  })

  test('says so when the guard makes a batch cheaper, and claims no check of plain payments', async () => {
    const wallet = await guardedWallet(chain)
    const card = await wallet.look(wallet.sendCalls([1, 2, 3, 4].map((at) => chain.pay({ to: chain.accounts[at] }))))
    expect(lineOf(card, 'Network fee')).toContain('the guard saves about')
    expect(lineOf(card, 'Send')).toBe('Send: 4 ETH')
  })

  test.each([
    ['none', { amountOutMin: 0n }, /^The call sets: no minimum \(the guard adds the minimum above\)$/],
    ['a wider one', { slippageBps: 3000 }, /^The call sets: [\d.]+ WETH \(the guard adds the minimum above\)$/],
  ])('leads with the minimum that the guard adds where the site set %s', async (_, terms, ownLimit) => {
    await chain.send(chain.approve({ amount: maxUint256 }))
    const wallet = await guardedWallet(chain)
    const card = await wallet.cardOf(wallet.dapp.send(await chain.swap(terms)))
    const [{ subject }] = await wallet.all('reviews', card.id)
    const line = lineOf(card, 'Receive at least')
    expect(line).toContain(`${formatEther(subject.action.receive_min[0].amount)} WETH (enforced by the guard)`)
    expect(lineOf(card, 'The call sets')).toMatch(ownLimit)
    expect(card.warnings).toEqual([])
  })

  test('says that a collection which is bound at zero is only counted', async () => {
    const wallet = await guardedWallet(chain)
    const art = await chain.deploy('Artworks', [chain.accounts[0]])
    await chain.send(chain.call(art.address, art.abi, 'setApprovalForAll', [chain.addresses.router, true]))
    const card = await wallet.look(wallet.sendCalls([chain.approve(), await chain.swap()]))
    await chain.send(chain.call(art.address, art.abi, 'setApprovalForAll', [chain.addresses.router, false]))
    expect(linesOf(card)).toContainEqual(expect.stringMatching(/^Cannot fall: the number of your /))
    expect(lineOf(card, 'Not guarded')).toContain('which NFTs move')
  })

  test('names the assets that are bound at zero, with the address of an unlisted one', async () => {
    const wallet = await guardedWallet(chain)
    const other = await chain.deploy('Token', ['Other', 'OTH', 18])
    await chain.send({ ...chain.call(other.address, other.abi, 'mint', [chain.accounts[0], 5n]), from: chain.deployer })
    for (const token of [chain.addresses.dai, other.address])
      await wallet.carryOut(wallet.dapp.send(chain.approve({ token })))
    const card = await wallet.look(wallet.sendCalls(await honestSwap()))
    expect(linesOf(card).filter((line) => line.startsWith('Cannot fall'))).toEqual([
      'Cannot fall: your balance of DAI',
      `Cannot fall: your balance of OTH (unlisted token ${other.address})`,
    ])
  })

  test('does not call the peak of a batch enforced without saying that it is net', async () => {
    const { usdc: usd, dai } = chain.addresses
    for (const token of [usd, dai]) await chain.send(chain.approve({ token, amount: maxUint256 }))
    const wallet = await guardedWallet(chain)
    const back = await chain.swap({ amountIn: 400n * 10n ** 18n, path: [dai, usd] })
    const card = await wallet.look(wallet.sendCalls([await chain.swap(), back]))
    expect(linesOf(card)).toContain('Send: 1,000 USDC (enforced by the guard, net of what comes back)')
    expect(lineOf(card, 'Comes back in a later call')).toContain('(not guaranteed)')
  })

  test('does not call an ERC-721 id enforced, though it does an ERC-1155 id', async () => {
    const [from, to] = chain.accounts
    const [art, tickets] = [await chain.deploy('Artworks', [from]), await chain.deploy('Tickets', [from])]
    const wallet = await guardedWallet(chain)
    const abi = parseAbi(['function transferFrom(address, address, uint256)'])
    const calls = [
      chain.call(art.address, abi, 'transferFrom', [from, to, 2n]),
      chain.call(tickets.address, tickets.abi, 'safeTransferFrom', [from, to, 1n, 3n, '0x']),
    ]
    const card = await wallet.look(wallet.sendCalls(calls))
    const [artwork, ticket] = [/^Send: 1 ART #2/, /^Send: 3 .*#1/].map((sent) =>
      linesOf(card).find((l) => sent.test(l)),
    )
    expect(artwork).toContain('(not guaranteed, the guard checks only the net count)')
    expect(ticket).toContain('(enforced by the guard)')
    expect(lineOf(card, 'Not guarded')).toContain('which NFTs move')
  })

  test('is not drawn for what the guard does not run, which says why in one line', async () => {
    const wallet = await guardedWallet(chain)
    const why = async (call) => lineOf(await wallet.look(wallet.dapp.send(call)), 'Guard')
    expect(await why(chain.pay())).toBe('Guard: not used: a plain send needs none')
    expect(await why(chain.transfer())).toBe('Guard: not used: a known contract keeps the bounds')
    expect(await why(chain.approve())).toBe('Guard: not used: it has nothing to check')
  })

  test('a retry that loses the guard through a deployment cautions, and shows that in its diff', async () => {
    const wallet = await guardedWallet(chain)
    const { abi, bytecode } = artifact('Hazards')
    const deployment = { to: `0x${'00'.repeat(20)}`, data: encodeDeployData({ abi, bytecode }) }
    const ask = async (calls) => wallet.dapp.submit(await wallet.dapp.prepare(calls, { intent_id: 'same' }))
    const first = await wallet.cardOf(ask(await honestSwap()))
    ask([...(await honestSwap()), deployment]).catch(() => undefined)
    const card = await cardAfter(wallet, first)
    expect(warningsOf(card)).toMatch(/checks none of this batch[\s\S]*separate transactions/)
    expect(linesOf(card).join()).not.toContain('enforced by the guard')
    const lost = card.diff.changes.filter(({ remarks }) => remarks?.[0]?.text === 'The chain no longer enforces this')
    expect(lost.map(({ before }) => plainText(before))).toEqual([
      'all or nothing',
      'your balance of USDC',
      'your balance of WETH',
    ])
  })
})

describe('the card of a delegation', () => {
  test('names the contract and the drawbacks, pays nobody, and leaves no familiar address', async () => {
    const wallet = await taughtWallet(chain)
    const { card } = await delegateIn(wallet, chain)
    expect(card.title).toBe('Turn on the guard')
    expect(card.rows.filter(({ flow, role }) => flow || role === 'recipient')).toEqual([])
    expect(lineOf(card, 'Delegate to')).toContain(`Simple7702Account ${delegate.address}`)
    expect(warningsOf(card)).toContain('nobody has audited')
    for (const trap of ['Higher fees', '21,000', 'Permit2', 'with code', 'one pending', 'Until you remove it'])
      expect(linesOf(card).join()).toContain(trap)
    expect(await wallet.all('familiar')).toEqual([])
    expect((await delegateIn(wallet, chain, 'guard.remove')).card.title).toBe('Remove the guard')
  })

  test.each([
    ['guard.turnOn', 'Turn on the guard'],
    ['guard.remove', 'Remove the delegation'],
  ])('%s warns that it ends a foreign delegation', async (type, title) => {
    await chain.rpc('anvil_setCode', [chain.accounts[0], `0xef0100${chain.addresses.factory.slice(2)}`])
    const { card } = await delegateIn(await taughtWallet(chain), chain, type)
    expect(card.title).toBe(title)
    expect(warningsOf(card)).toContain('delegated to another contract now')
  })

  test('is refused in words that fit an attempt to turn the guard on', async () => {
    await chain.rpc('anvil_setCode', [enforcers.time.address, '0x'])
    const wallet = await taughtWallet(chain)
    await wallet.owner('guard.turnOn', scope())
    await expect
      .poll(() => wallet.owner('refusals.list', { requester: 'owner' }))
      .toMatchObject([{ card: { reason: 'GUARD_UNAVAILABLE', title: 'The guard cannot be turned on here' } }])
  })
})

test('a speed-up reads as the card that it repeats, of a delegation and of a guarded batch', async () => {
  const wallet = await taughtWallet(chain)
  async function speedUp(card) {
    await chain.setAutomine(false)
    await wallet.approve(card)
    await wallet.until(
      async () => (await wallet.all('reviews', card.id))[0].delivery.transactions[0]?.progress === 'accepted',
    )
    await wallet.owner('activity.speedUp', { id: card.id })
    const faster = await cardAfter(wallet, card)
    expect(faster).toMatchObject({ title: `Speed up: ${card.title}`, warnings: card.warnings })
    expect(lineOf(faster, 'Replaces')).toContain(card.title)
    await wallet.owner('queue.reject', { id: faster.id })
    await chain.setAutomine(true)
    await chain.mine()
    await settled(wallet, card.id)
    return faster
  }
  await wallet.owner('guard.turnOn', scope())
  expect(lineOf(await speedUp(await wallet.nextCard()), 'Delegate to')).toContain(delegate.address)
  const card = await wallet.cardOf(batchOf(wallet, [chain.approve(), await chain.swap({ amountOutMin: 0n })]))
  expect(lineOf(await speedUp(card), 'Receive at least')).toBe(lineOf(card, 'Receive at least'))
})

describe('the offer on an unguarded card', () => {
  test('is made only where the guard would add something, and the request could wait', async () => {
    await chain.send(chain.approve({ amount: maxUint256 }))
    const wallet = await taughtWallet(chain)
    const offerOn = async (outcome) => (await wallet.look(outcome)).edits.guard
    const token = await chain.deploy('BoastfulToken', [chain.accounts[0]])
    const unlisted = chain.transfer({ token: token.address, amount: 2n })
    const nonce = await chain.rpc('eth_getTransactionCount', [chain.accounts[0], 'latest'])
    expect(await offerOn(wallet.dapp.send(unlisted))).toBe(true)
    expect(await offerOn(wallet.dapp.send({ ...unlisted, nonce }))).toBeUndefined()
    expect(await offerOn(wallet.dapp.submit(await wallet.dapp.prepare(unlisted)))).toBeUndefined()
    const plain = await wallet.cardOf(wallet.dapp.send(chain.transfer({ amount: usdc(1) })))
    await expect(wallet.owner('review.guard', { id: plain.id })).rejects.toThrow('does not offer the guard')
  })

  test('brings the request back as it was after a rejection, and guarded after an approval and a restart', async () => {
    const wallet = await taughtWallet(chain)
    const first = await wallet.cardOf(batchOf(wallet, await honestSwap()))
    await wallet.owner('review.guard', { id: first.id })
    const rejected = await cardAfter(wallet, first)
    await wallet.owner('queue.reject', { id: rejected.id })
    const again = await cardAfter(wallet, rejected)
    expect(again).toMatchObject({ title: first.title, edits: { guard: true }, diff: { changes: [] } })

    await wallet.owner('review.guard', { id: again.id })
    const turnOn = await cardAfter(wallet, again)
    await wallet.stopWorker()
    await wallet.approve(turnOn)
    const guarded = await cardAfter(wallet, turnOn)
    expect(guarded.diff.changes).toEqual([])
    await wallet.approve(guarded)
    await first.outcome
    const { delivery } = await settled(wallet, guarded.id)
    expect((await guardedSteps(chain, delivery.transactions[0].hash)).calls).toHaveLength(2)
  })

  test('a swap that is refused for its slippage names the guard as a way out', async () => {
    await chain.send(chain.approve())
    const wallet = await taughtWallet(chain)
    await expect(wallet.dapp.send(await chain.swap({ amountOutMin: 0n }))).rejects.toThrow('slippage')
    await expect
      .poll(() => wallet.owner('refusals.list', { requester: wallet.dapp.origin }))
      .toMatchObject([{ card: { wayOut: expect.stringContaining('turn on the guard') } }])
  })
})
