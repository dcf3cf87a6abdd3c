import { maxUint256, parseAbi, stringToHex, toHex } from 'viem'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { ether, usdc } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { ask, deployChameleon, deployEveryday, linesOf, oneInch, reconciled, teach } from '../support/everyday.js'
import { password } from '../support/hosted.js'
import { walletOn } from '../support/hosted-cards.js'
import { ALL, command, encode, execute, multicall, ROUTER, SENDER } from '../support/protocol-calls.js'
import { installUniversalRouter } from '../support/protocols.js'

// What a card says of amounts, and what the policy counts as slippage, under Ethereum's chain id.

let chain
let me
beforeAll(async () => {
  chain = await startChain({ chainId: 1 })
  me = chain.accounts[0]
})
afterAll(() => chain.stop())

/** A wallet that knows these contracts' ABIs. */
async function walletTaught(...contracts) {
  const wallet = await walletOn(chain)
  for (const contract of contracts) await teach(wallet, chain, contract)
  return wallet
}

const limitSlippage = (wallet, max_slippage_bps) =>
  wallet.owner('policy.set', { policy: { version: 1, sites: { max_slippage_bps } } }, password)

/** Asks for a call of a Chameleon that was taught this one function, and has been told what to do. */
async function askTaught(signature, args, deal, value = 0n) {
  const other = await deployChameleon(chain)
  await chain.send(other.deal(deal))
  const wallet = await walletTaught({ ...other, abi: parseAbi([`function ${signature} payable`]) })
  return ask(wallet, { from: me, to: other.address, data: encode(signature, args), value: toHex(value) })
}

const deploy = (...asked) => deployEveryday(chain, ...asked)
const slippageDenial = { data: { reason: 'POLICY_DENIED', rule: 'max_slippage_bps' } }
const heldByWallet = 'checked here, and not on the chain'
const goodWill = 'not guaranteed: unknown contract'
const speaksOfSlippage = ({ lines }) => /slippage/.test(lines.flat().join())
const within = { reconciliation: { verdict: 'within' } }
const boundsOf = async (wallet, { id }) => (await wallet.all('reviews', id))[0].subject.action

describe('a minimum counts as slippage wherever it was read', () => {
  let aggregator
  const path = () => [chain.addresses.usdc, chain.addresses.weth]
  const unoswap = (contract, least) => contract.call('unoswap', [chain.addresses.usdc, usdc(1000), least, [1n]])
  beforeAll(async () => {
    aggregator = await deploy('Aggregator', [chain.addresses.router, chain.addresses.weth], oneInch)
  })

  test("a descriptor's minimum that is missing or too low is denied", async () => {
    const wallet = await walletTaught()
    await limitSlippage(wallet, 100)
    for (const least of [0n, 1n, ether(0.41)])
      expect((await ask(wallet, unoswap(aggregator, least))).error).toMatchObject(slippageDenial)
  })

  test("a descriptor's minimum is the bound, in the units of the token that arrives", async () => {
    const wallet = await walletTaught()
    const card = await ask(wallet, unoswap(aggregator, ether(0.412)))
    expect(card.lines).toContainEqual([
      'Receive at least',
      '0.412 WETH',
      'enforced by the contract, says its descriptor',
    ])
    expect(card.lines).toContainEqual(['Expected', expect.stringMatching(/^0\.4152/), 'slippage at most 0.79%'])
    expect(card.lines).toContainEqual(['Send', '1,000 USDC', 'not guaranteed'])
    expect(JSON.stringify([card.rows, card.breakdown])).not.toContain('412000000000000000')
    expect(await reconciled(wallet, card)).toMatchObject(within)
  })

  test("a dapp's 0.5% is within a limit of 0.5%", async () => {
    const wallet = await walletTaught()
    await limitSlippage(wallet, 50)
    expect((await ask(wallet, await chain.swapEth({ slippageBps: 51 }))).error).toMatchObject(slippageDenial)
    expect((await ask(wallet, await chain.swapEth({ slippageBps: 50 }))).title).toBe('Swap')
  })

  test("an ABI's minimum is judged, and not promised", async () => {
    const unlisted = await deploy('Aggregator', [chain.addresses.router, chain.addresses.weth])
    const wallet = await walletTaught(unlisted)
    expect((await ask(wallet, unoswap(unlisted, 0n))).error).toMatchObject(slippageDenial)
    const { lines } = await ask(wallet, unoswap(unlisted, ((await chain.quote(usdc(1000), path())) * 995n) / 1000n))
    expect(lines).toContainEqual(['Receive about', expect.stringContaining('WETH'), goodWill])
    expect(lines.map(([label]) => label)).not.toContain('Receive at least')
  })

  test('a minimum of zero counts only in a call that costs something', async () => {
    expect((await askTaught('configure(uint256 minAmountOut)', [0n], {})).title).toBe('Call configure')
    expect((await askTaught('zap(uint256 minAmountOut)', [0n], { takes: usdc(5) })).error).toMatchObject(slippageDenial)
  })

  test('a maximum that is no limit is called that', async () => {
    const { error } = await askTaught('buy(uint256 maxAmountIn)', [maxUint256], { takes: usdc(5), pays: ether(5) })
    expect(error.message).toBe('The slippage has no real limit, and the policy allows at most 10%.')
  })

  test('a result below the minimum, as after a tax, is a prediction with leeway', async () => {
    const signature = 'swapExactTokensForTokens(uint256,uint256,address[],address,uint256)'
    const args = [usdc(100), ether(99), [chain.addresses.usdc, chain.addresses.dai], me, maxUint256]
    const card = await askTaught(signature, args, { takes: usdc(100), pays: ether(95) })
    expect(card.lines.slice(1, 3)).toEqual([
      ['Receive about', '95 DAI', goodWill],
      ['Not signed below', '94.525 DAI', heldByWallet],
    ])
    expect(card.warned).toContain(
      'The call asks for at least 99 DAI, but only 95 DAI arrives, as with a token that takes a tax.',
    )
  })

  test('the Universal Router cannot hide a missing minimum by wrapping the proceeds', async () => {
    const { router } = await installUniversalRouter(chain)
    const { usdc: usd } = chain.addresses
    await chain.send(chain.call(usd, chain.abis.token, 'mint', [router.address, usdc(1000)]))
    const wallet = await walletTaught()
    const wrapped = (least) => {
      const steps = [command.v2In(ROUTER, usdc(1000), 0n, path(), false), command.unwrap(ROUTER, least)]
      return { from: me, to: router.address, data: execute(...steps, command.wrap(SENDER, ALL)) }
    }
    for (const least of [0n, ether(0.2)])
      expect((await ask(wallet, wrapped(least))).error).toMatchObject(slippageDenial)
    const card = await ask(wallet, wrapped(ether(0.412)))
    expect((await boundsOf(wallet, card)).receive_min).toMatchObject([{ amount: ether(0.412), recipient: me }])
  })
})

describe('a guess from a selector gives way', () => {
  test.for([true, false])('a stake can be taken out (ABI taught: %s)', async (isTaught) => {
    const liquid = await deploy('Liquid', [chain.addresses.dai])
    await chain.send(liquid.call('deposit', [ether(500)]))
    const wallet = await walletTaught(...(isTaught ? [liquid] : []))
    const card = await ask(wallet, liquid.call('withdraw', [ether(200)]))
    expect(card.title).toBe('Call withdraw')
    expect(card.lines).toContainEqual(['Send', '200 stDAI', 'not guaranteed'])
    expect(card.lines).toContainEqual(['Receive', '200 DAI', goodWill])
    expect(card.lines).toContainEqual(['Read by', isTaught ? 'Your ABI Liquid' : 'A guess from the selector'])
    expect(await reconciled(wallet, card)).toMatchObject(within)
  })

  test('a contract that is no token has a withdraw too', async () => {
    const rewards = await deploy('Rewards', [chain.addresses.dai])
    await chain.send(rewards.call('stake', [ether(5)]))
    const card = await ask(await walletTaught(), rewards.call('withdraw', [ether(5)]))
    expect([card.title, card.lines[0]]).toEqual(['Call withdraw', ['Receive', '5 DAI', goodWill]])
  })

  test('only the wrapped native token wraps', async () => {
    const [wallet, staked] = [await walletTaught(), await deploy('LiquidEth')]
    await chain.send(staked.call('deposit', [], ether(2)))
    const weth = (...asked) => chain.call(chain.addresses.weth, chain.abis.weth, ...asked)
    await chain.send(weth('deposit', [], ether(2)))
    const titles = []
    for (const call of [staked.call, weth]) {
      for (const transaction of [call('deposit', [], ether(1)), call('withdraw', [ether(1)])]) {
        const card = await ask(wallet, transaction)
        titles.push(card.title)
        await wallet.reject(card)
      }
    }
    expect(titles).toEqual(['Call deposit', 'Call withdraw', 'Wrap', 'Unwrap'])
  })

  test("a contract with a router's selector that pays another asset is read by what it does", async () => {
    const [wallet, other] = [await walletTaught(), await deployChameleon(chain)]
    await chain.send(other.deal({ takes: usdc(100), pays: ether(99) }))
    const args = [usdc(100), 1n, [chain.addresses.usdc, chain.addresses.weth], me, maxUint256]
    const card = await ask(wallet, chain.call(other.address, chain.abis.router, 'swapExactTokensForETH', args))
    expect(card.title).toBe('Call swapExactTokensForETH')
    expect(card.lines).toContainEqual(['Receive about', '99 DAI', goodWill])
    expect(card.lines).toContainEqual(['Not signed below', '98.505 DAI', heldByWallet])
    expect(card.warned).toContain(
      'The contract does not do what this function usually does. Go by the simulated amounts.',
    )
    expect(await reconciled(wallet, card)).toMatchObject(within)
  })

  test('a swap that returns nothing does not escape the slippage rule that way', async () => {
    const [wallet, other] = [await walletTaught(), await deployChameleon(chain)]
    await chain.send(other.deal({ takes: usdc(100) }))
    const args = [usdc(100), ether(1), [chain.addresses.usdc, chain.addresses.weth], me, maxUint256]
    const { error } = await ask(wallet, chain.call(other.address, chain.abis.router, 'swapExactTokensForTokens', args))
    expect(error).toMatchObject(slippageDenial)
  })

  test("a taught function with the Universal Router's selector is read by its ABI", async () => {
    const other = await deployChameleon(chain)
    const inputs = [
      { name: 'script', type: 'bytes' },
      { name: 'state', type: 'bytes[]' },
    ]
    const abi = [{ type: 'function', name: 'execute', inputs, outputs: [], stateMutability: 'payable' }]
    const transaction = { from: me, to: other.address, data: encode('execute(bytes,bytes[])', ['0x7f7f', []]) }
    expect((await ask(await walletTaught(), transaction)).error.data.reason).toBe('OPAQUE_PAYLOAD')
    expect((await ask(await walletTaught({ ...other, abi }), transaction)).title).toBe('Call execute')
  })

  test('an empty batch with value is a payment for nothing', async () => {
    const [wallet, other] = [await walletTaught(), await deployChameleon(chain)]
    const card = await ask(wallet, { from: me, to: other.address, data: multicall(), value: toHex(ether(1)) })
    expect(card.title).toBe('Pay a contract')
    expect(card.lines).toContainEqual(['Send', '1 ETH'])
    expect(card.warned).toContain('This pays the contract, and asks for nothing in return: its list of calls is empty.')
  })
})

describe('an amount that differs from an argument is no slippage', () => {
  test('an outflow that equals an argument has no leeway, and the argument has its unit', async () => {
    const rewards = await deploy('Rewards', [chain.addresses.dai])
    const wallet = await walletTaught(rewards)
    const card = await ask(wallet, rewards.call('stake', [ether(1000)]))
    expect(card.lines[0]).toEqual(['Send', '1,000 DAI', 'not guaranteed'])
    expect(card.breakdown[0].rows.at(-1)).toMatchObject({ label: 'amount', value: { number: '1,000' } })
    expect(await boundsOf(wallet, card)).toMatchObject({ send_max: [{ amount: ether(1000) }], slippage_bps: 0 })
  })

  test('a time that equals an amount is not given its unit', async () => {
    const { lines } = await askTaught('lock(uint256 amount, uint256 unlockTime)', [usdc(1800), usdc(1800)], {
      takes: usdc(1800),
    })
    expect(lines).toContainEqual(['unlockTime', '1800000000'])
  })

  test("a payee's gain that equals an argument has no leeway", async () => {
    const payee = chain.accounts[3]
    const { lines } = await askTaught(
      'pay(address to, uint256 wei_)',
      [payee, ether(1)],
      { paysEther: ether(1), payee },
      ether(3),
    )
    expect(lines).toContainEqual(['Recipient gets', '1 ETH', goodWill])
  })

  test('a deposit of the whole balance', async () => {
    const vault = await deploy('YVault', [chain.addresses.dai])
    const card = await ask(await walletTaught(vault), vault.call('deposit'))
    expect(card.lines.slice(0, 4).map(([label]) => label)).toEqual([
      'Send about',
      'Not signed above',
      'Receive about',
      'Not signed below',
    ])
    expect(speaksOfSlippage(card)).toBe(false)
  })

  test('a diff does not word a prediction as a promise', async () => {
    const liquid = await deploy('Liquid', [chain.addresses.dai])
    const wallet = await walletTaught(liquid)
    await wallet.reject(await ask(wallet, liquid.call('deposit', [ether(1)])))
    const { diff } = await ask(wallet, liquid.call('deposit', [ether(2)]))
    expect(diff.changes.map(({ label }) => label)).toContain('Receive at least (not guaranteed)')
  })

  test('change', async () => {
    const vest = await deploy('Vest')
    const wallet = await walletTaught(vest)
    const card = await ask(wallet, vest.call('buy', [], ether(1.5)))
    expect(card.lines.slice(0, 2)).toEqual([
      ['Send at most', '1.5 ETH'],
      ['Expected to send', '1 ETH'],
    ])
    expect(await reconciled(wallet, card)).toMatchObject(within)
  })

  test('all that the account has', async () => {
    const [wallet, token] = [await walletTaught(), await deploy('MaxIsAll')]
    await token.run('mint', [me, ether(70)])
    const card = await ask(wallet, token.call('transfer', [chain.accounts[1], maxUint256]))
    expect(card.lines[0]).toEqual(['Send about', '70 cTKN', 'not guaranteed'])
    expect(card.warned).toContain(
      'This sends all that you hold of the token, with any that arrives before it is mined.',
    )
    expect(await reconciled(wallet, card)).toMatchObject(within)
  })

  test('the rounding of a token that bears interest, with a block mined while each card is read', async () => {
    const [wallet, token] = [await walletOn(chain), await deploy('Interest')]
    await limitSlippage(wallet, 0)
    await token.run('mint', [me, ether(5000)])
    for (let round = 0; round < 24; round++) {
      const card = await ask(wallet, token.call('transfer', [chain.accounts[1], ether(100)]))
      expect(card.lines[0].slice(0, 2)).toEqual(['Send', expect.stringMatching(/^100(\.0{17}\d)? aTKN/)])
      await chain.mine()
      expect(await reconciled(wallet, card)).toMatchObject(within)
    }
  }, 120_000)
})

describe('a batch', () => {
  async function askBatch(wallet, ...transactions) {
    wallet.dapp.submit(await wallet.dapp.prepare(transactions))
    return linesOf(await wallet.newCard())
  }

  test('shows what a later call brings back', async () => {
    const liquid = await deploy('Liquid', [chain.addresses.dai])
    const calls = [liquid.call('deposit', [ether(1000)]), liquid.call('withdraw', [ether(700)])]
    expect((await askBatch(await walletTaught(liquid), ...calls)).slice(0, 2)).toEqual([
      ['Send', '1,000 DAI', 'not guaranteed'],
      ['Comes back in a later call', '700 DAI', 'not guaranteed'],
    ])
  })

  test('says whom a note goes to', async () => {
    const [, bob, eve] = chain.accounts
    const lines = await askBatch(
      await walletTaught(),
      { ...chain.pay(), data: stringToHex('For Bob') },
      chain.pay({ to: eve }),
    )
    expect(lines).toContainEqual(['Note', 'For Bob', `sent to ${bob}`])
  })
})

describe('a debt', () => {
  async function borrowing() {
    const lender = await deploy('DearLender', [chain.addresses.dai])
    await chain.send(chain.call(chain.addresses.dai, chain.abis.token, 'mint', [lender.address, ether(1000)]))
    await lender.run('setFee', [1000n])
    const wallet = await walletTaught(lender)
    return { lender, wallet, card: await ask(wallet, lender.call('borrow', [ether(100)])) }
  }

  test('is capped, and may turn out smaller', async () => {
    const { lender, wallet, card } = await borrowing()
    expect(card.lines).toContainEqual(['You owe', '110 debtDAI', 'not guaranteed'])
    expect(card.lines).toContainEqual(['Not signed above', '110.55 debtDAI', heldByWallet])
    expect((await boundsOf(wallet, card)).receive_min).toMatchObject([{ amount: ether(100) }])
    await lender.run('setFee', [0n])
    expect(await reconciled(wallet, card)).toMatchObject(within)
  })

  test('that is repaid is something in return', async () => {
    const { lender, wallet, card } = await borrowing()
    await reconciled(wallet, card)
    const repayment = await ask(wallet, lender.call('repay', [ether(40)]))
    expect(repayment.lines).toContainEqual(['Debt repaid', '40 debtDAI', 'not guaranteed'])
    expect(repayment.warned).toEqual([])
  })

  test('that has grown past its cap is not signed', async () => {
    const { lender, wallet, card } = await borrowing()
    await lender.run('setFee', [1100n])
    await wallet.approve(card)
    const { stale } = await wallet.screenThat(({ screen }) => screen.status === 'stale')
    expect(stale).toMatchObject({
      reason: 'STATE_CHANGED',
      cause: expect.stringContaining('debt rises by 111 debtDAI'),
    })
  })
})

describe('a payment', () => {
  test.for([
    ['1 ETH', () => chain.pay({ to: me })],
    ['100 USDC', () => chain.transfer({ to: me })],
  ])('of %s to oneself shows its amount', async ([amount, transaction]) => {
    expect((await ask(await walletTaught(), transaction())).lines[0]).toEqual(['Send', amount, 'to yourself'])
  })

  test.for([
    [stringToHex('Invoice 17, café\n'), 'Invoice 17, café\n'],
    [stringToHex('ok'), 'ok'],
    ['0x00', '0x00'],
  ])('with the data %s has a note', async ([data, note]) => {
    const wallet = await walletTaught()
    const card = await ask(wallet, { ...chain.pay(), data })
    expect([card.title, card.lines[0]]).toEqual(['Send', ['Send', '1 ETH']])
    expect(card.lines).toContainEqual(['Note', note])
    expect(await reconciled(wallet, card)).toMatchObject(within)
  })

  test('to a contract that forwards it is not called lost', async () => {
    const { address: to } = await chain.deploy('DepositAddress')
    const card = await ask(await walletTaught(), chain.pay({ to }))
    expect(card.warned).toEqual(['The recipient is a contract, and passes 1 ETH on at once.'])
    expect(card.lines.map(([label]) => label)).not.toContain('Recipient gets')
  })

  test('with a note is not signed once its recipient has code', async () => {
    const [wallet, to] = [await walletTaught(), chain.accounts[7]]
    const card = await ask(wallet, { ...chain.pay({ to }), data: stringToHex('Invoice 18') })
    await chain.rpc('anvil_setCode', [to, '0x00'])
    await chain.mine()
    await wallet.approve(card)
    await expect(card.outcome).rejects.toMatchObject({ data: { reason: 'OPAQUE_PAYLOAD' } })
  })

  test('whose data is a call, to an address without code, stays refused', async () => {
    const { error } = await ask(await walletTaught(), { ...chain.pay(), data: encode('bridge(uint256)', [ether(1)]) })
    expect(error.data.reason).toBe('OPAQUE_PAYLOAD')
  })
})
