import { deployGuard } from 'countersign/testing'
import fc from 'fast-check'
import { maxUint256, parseUnits, toHex } from 'viem'
import { ether, expect, test, usdc } from '../support/index.js'
import { deployed, handleOf, heldToken, minedAfter, planOf } from '../support/turncoat.js'

// A contract is honest until the wallet has signed, and is then given a seeded plan. GUARD_RUNS sets the number of plans.

const numRuns = Number(process.env.GUARD_RUNS ?? 25)

const deedNames = ['takeMore', 'takeProceeds', 'takeOther', 'takeNft', 'takeTicket', 'payOther', 'payMore', 'giveNft']

/** Amounts are in basis points, and crowd around the wallet's leeway of 50. */
const bps = fc.oneof(fc.constantFrom(1, 49, 50, 51), fc.integer({ min: 1, max: 10_000 }))
const plans = fc.record({
  amount: fc.integer({ min: 1, max: 500 }),
  sendsEther: fc.boolean(),
  isBatch: fc.boolean(),
  keeps: fc.oneof({ arbitrary: fc.constant(0), weight: 2 }, bps),
  deeds: fc.array(fc.record({ name: fc.constantFrom(...deedNames), bps }), { maxLength: 2 }),
})

/** The least change of each balance that the card says the guard enforces, by the symbol that the card shows. */
function promisesOf({ rows }, decimals) {
  return rows.flatMap(({ label, value }) => {
    if (label === 'Cannot fall')
      return Object.keys(decimals).flatMap((symbol) => (value.includes(symbol) ? [[symbol, 0n]] : []))
    if (!value.includes('enforced by the guard')) return []
    const [, number, symbol] = /^([\d,.]+)\s*([A-Z]+)/.exec(value)
    expect(label).toMatch(/^(Send|Receive)/)
    const amount = parseUnits(number.replaceAll(',', ''), decimals[symbol])
    return [[symbol, label.startsWith('Send') ? -amount : amount]]
  })
}

test('what is mined keeps every bound that the card called enforced, or costs only the fee @slow', async ({
  wallet,
  dapp,
  chain,
  owner,
}) => {
  test.setTimeout(60_000 + numRuns * 10_000)
  const [account, stranger] = [chain.accounts[0], chain.accounts[5]]
  const [usd, dai] = ['usdc', 'dai'].map((name) =>
    handleOf(chain, { address: chain.addresses[name], abi: chain.abis.token }),
  )
  const trader = await deployed(chain, 'Turncoat')
  const other = await heldToken(chain, trader.address)
  const [art, tickets] = [await deployed(chain, 'Artworks', [account]), await deployed(chain, 'Tickets', [account])]
  for (const token of [usd, dai]) await token.write('approve', [trader.address, maxUint256], account)
  for (const items of [art, tickets]) await items.write('setApprovalForAll', [trader.address, true], account)
  await art.write('transferFrom', [account, trader.address, 3n], account)
  await dai.write('mint', [trader.address, ether(1e9)])
  await deployGuard(chain.url)
  const functions = trader.abi.filter(({ type }) => type === 'function')
  const decoder = {
    kind: 'abi',
    name: 'Trader.json',
    functions,
    contracts: [{ chainId: chain.id, address: trader.address }],
  }
  await owner('decoders.add', { decoders: [decoder], group: trader.address })
  await wallet.guard()

  const decimals = { ETH: 18, USDC: 6, DAI: 18, OPEN: 18, ART: 0, '#1': 0 }
  const balances = async () => ({
    ETH: await chain.publicClient.getBalance({ address: account }),
    USDC: await usd.read('balanceOf', [account]),
    DAI: await dai.read('balanceOf', [account]),
    OPEN: await other.read('balanceOf', [account]),
    ART: await art.read('balanceOf', [account]),
    '#1': await tickets.read('balanceOf', [account, 1n]),
  })

  const outcomes = []
  async function holds({ amount, sendsEther, isBatch, keeps, deeds }) {
    const share = (whole, part) => (whole * BigInt(part)) / 10_000n
    const calls = {
      takeMore: (part) => usd.call('transferFrom', [account, stranger, share(usdc(amount), part)]),
      takeProceeds: (part) => dai.call('transferFrom', [account, stranger, share(ether(amount), part)]),
      takeOther: (part) => other.call('transferFrom', [account, stranger, BigInt(part)]),
      takeNft: () => art.call('transferFrom', [account, trader.address, 0n]),
      takeTicket: () => tickets.call('safeTransferFrom', [account, stranger, 1n, 1n, '0x']),
      payOther: (part) => dai.call('transfer', [stranger, share(ether(amount), part)]),
      payMore: (part) => dai.call('transfer', [account, share(ether(amount), part)]),
      giveNft: () => art.call('transferFrom', [trader.address, account, 3n]),
    }
    await chain.send({ ...planOf(trader, []), from: chain.deployer })
    const trade = trader.call(
      'trade',
      [usd.address, usdc(amount), dai.address, ether(amount)],
      sendsEther ? ether(2) : 0n,
    )
    const batch = [chain.approve({ amount: 0n }), trade].map(({ to, data, value }) => ({ to, data, value }))
    // The site gives the contract gas for its plan, so that only a check can stop it.
    const outcome = isBatch
      ? dapp.request('wallet_sendCalls', [{ calls: batch }])
      : dapp.send({ ...trade, gas: toHex(1e6) })
    const review = await wallet.nextReview()
    const promises = promisesOf(review.card, decimals)
    const bound = Object.keys(decimals).filter((symbol) => sendsEther || symbol !== 'ETH')
    expect(promises.map(([symbol]) => symbol).sort(), JSON.stringify(review.card.rows)).toEqual(bound.sort())

    const before = await balances()
    const plan = planOf(
      trader,
      deeds.map(({ name, bps }) => calls[name](bps)),
      { keeps: BigInt(keeps) },
    )
    const { status, gasUsed, effectiveGasPrice } = await minedAfter(chain, plan, async () => {
      await review.approve()
      await outcome
    })
    const after = await balances()
    after.ETH += gasUsed * effectiveGasPrice
    outcomes.push(status)
    if (status === 'reverted') expect(after).toEqual(before)
    else
      for (const [symbol, least] of promises)
        expect(after[symbol] - before[symbol], symbol).toBeGreaterThanOrEqual(least)
    if (keeps === 0 && deeds.length === 0) expect(status).toBe('success')
  }

  // The chain is shared, so a failing plan is reported as it is and not shrunk.
  await fc.assert(fc.asyncProperty(plans, holds), { seed: 7702, numRuns, endOnFailure: true })
  expect(new Set(outcomes)).toEqual(new Set(['success', 'reverted']))
})
