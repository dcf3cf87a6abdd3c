import { Interface } from 'ethers'
import { ContractFunctionRevertedError, createWalletClient, custom, maxUint256, parseGwei, toHex } from 'viem'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { decodersIn } from '../../lib/core/decode/imported/files.ts'
import { refused, rehash, secondsFromNow, struct } from '../support/actions.js'
import { usdc } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { walletOn } from '../support/hosted-cards.js'

let chain
let account
beforeAll(async () => {
  chain = await startChain({ chainId: 1 })
  ;[account] = chain.accounts
  await chain.send(chain.approve({ amount: maxUint256 }))
})
afterAll(() => chain.stop())

async function mined(wallet, transaction) {
  const outcome = wallet.dapp.send(transaction)
  const card = await Promise.race([wallet.newCard(), outcome])
  await wallet.approve(card)
  const hash = await outcome
  expect((await chain.receipt(hash)).status).toBe('success')
  return { card, ...(await chain.publicClient.getTransaction({ hash })) }
}

describe("a site's gas", () => {
  const estimate = async (transaction) => BigInt(await chain.rpc('eth_estimateGas', [transaction]))
  const notes = ({ warnings }) => warnings.map(({ text }) => text).filter((text) => text.includes('asked for'))
  const grouped = (gas) => gas.toLocaleString('en')

  test('is used unchanged if it works', async () => {
    const [gas, maxFeePerGas] = [await estimate(chain.transfer()), parseGwei('3')]
    const sent = await mined(await walletOn(chain), { ...chain.transfer(), gas, maxFeePerGas })
    expect(sent).toMatchObject({ gas, maxFeePerGas })
    expect(notes(sent.card)).toEqual([])
  })

  test.for([
    ['2% short', async () => ({ ...chain.transfer(), gas: ((await estimate(chain.transfer())) * 98n) / 100n }), 'low'],
    [
      '21,000 to a contract',
      async () => ({ ...chain.pay({ to: (await chain.deploy('Till')).address }), gas: 21_000n }),
      'low',
    ],
    ['below what any call needs', async () => ({ ...chain.transfer(), gas: 100n }), 'low'],
    ['more than a block holds', async () => ({ ...chain.transfer(), gas: 10n ** 9n }), 'high'],
  ])('limit is replaced if it is %s, and its price is kept', async ([, build, fault]) => {
    const asked = { ...(await build()), maxFeePerGas: parseGwei('3') }
    const { gas, maxFeePerGas, card } = await mined(await walletOn(chain), asked)
    expect(maxFeePerGas).toBe(asked.maxFeePerGas)
    expect(notes(card)).toEqual([
      `The request asked for a gas limit of ${grouped(asked.gas)}, which is too ${fault}. This uses ${grouped(gas)}.`,
    ])
  })

  test.for(['gasPrice', 'maxFeePerGas'])('%s is replaced if it is just under the base fee', async (field) => {
    await chain.rpc('anvil_setNextBlockBaseFeePerGas', [toHex(parseGwei('2'))])
    await chain.mine()
    const { gas, card } = await mined(await walletOn(chain), {
      ...chain.pay(),
      gas: 22_000,
      [field]: parseGwei('1.99'),
    })
    expect(gas).toBe(22_000n)
    expect(notes(card)).toEqual(['The request asked for a gas price of 1.99 gwei, which is too low. This uses 5 gwei.'])
  })

  test('price is replaced if the account cannot pay it', async () => {
    const { card } = await mined(await walletOn(chain), { ...chain.pay(), gasPrice: parseGwei('1000000000') })
    expect(notes(card)).toEqual([expect.stringContaining('1000000000 gwei, which is too high')])
  })

  test('does not excuse a stale nonce, which may be a repeat', async () => {
    const { dapp } = await walletOn(chain)
    await expect(dapp.send({ ...chain.pay(), gas: 100, nonce: 0 })).rejects.toMatchObject(refused('NONCE_CHANGED'))
  })
})

describe("a taught contract's own error", () => {
  let sale
  let agent
  beforeAll(async () => {
    sale = await chain.deploy('Sale')
    agent = await chain.deploy('SaleAgent')
  })

  async function taught() {
    const wallet = await walletOn(chain)
    for (const [name, { abi, address }] of Object.entries({ sale, agent })) {
      const [decoder] = decodersIn([{ path: `${name}.json`, text: JSON.stringify(abi) }])
      const decoders = [{ ...decoder, contracts: [{ chainId: chain.id, address }] }]
      await wallet.owner('decoders.add', { decoders, group: name })
    }
    return wallet
  }
  const buy = (count) => chain.call(sale.address, sale.abi, 'buy', [count])
  const tooMany = (buyer = account) =>
    `reverts with the contract's own error TooMany(buyer: ${buyer}, wanted: 9, note: "five each").`

  test('is named with its arguments, from an inner call or a batch too', async () => {
    const { dapp } = await taught()
    await expect(dapp.send(buy(9n))).rejects.toThrow(`The call ${tooMany()}`)
    await expect(dapp.send(buy(0n))).rejects.toThrow('own error Closed().')
    await expect(dapp.send(chain.call(agent.address, agent.abi, 'buyFrom', [sale.address, 9n]))).rejects.toThrow(
      tooMany(agent.address),
    )
    await expect(dapp.prepare([buy(1n), buy(9n)])).rejects.toMatchObject({
      ...refused('SIMULATION_FAILED', { data: expect.stringMatching(/^0x/) }),
      message: `Call 2 of 2 ${tooMany()}`,
    })
  })

  test('is decoded by viem and by ethers', async () => {
    const { dapp } = await taught()
    const client = createWalletClient({
      account,
      transport: custom({ request: (asked) => dapp.request(asked.method, asked.params) }),
    })
    const error = await client
      .writeContract({ ...sale, chain: null, functionName: 'buy', args: [9n] })
      .catch((thrown) => thrown)
    const { data } = error.walk((each) => each instanceof ContractFunctionRevertedError)
    expect(data).toMatchObject({ errorName: 'TooMany', args: [account, 9n, 'five each'] })

    const parsed = async (count) => {
      const refusal = await dapp.send(buy(count)).catch((thrown) => thrown)
      const { name, args } = new Interface(sale.abi).parseError(refusal.data.data)
      return [refusal.code, refusal.data.reason, name, ...args]
    }
    expect(await parsed(9n)).toEqual([3, 'SIMULATION_FAILED', 'TooMany', account, 9n, 'five each'])
    expect(await parsed(13n)).toEqual([-32003, 'SIMULATION_FAILED', 'Error', 'Unlucky'])
  })
})

describe('sloppy input', () => {
  test.for(['data', 'input'])('%s of 0x0 is no data', async (field) => {
    const { input, card } = await mined(await walletOn(chain), { ...chain.pay(), [field]: '0x0' })
    expect([input, card.title]).toEqual(['0x', 'Send'])
  })

  const rpcs = (count) => Array.from({ length: count }, (_, at) => `http://127.0.0.1:1/${at}`)
  const [first, second] = rpcs(2)
  const added = (fields) => [{ chainId: '0x2a', chainName: 'Test', rpcUrls: [first], ...fields }]

  test.for([
    ['nine RPCs', { rpcUrls: rpcs(9) }, rpcs(8)],
    ['an empty RPC', { rpcUrls: ['', null, first, ' '] }, [first]],
    ['RPCs that cannot be used', { rpcUrls: ['ws://127.0.0.1:1', `${first}/\${KEY}`, second, second] }, [second]],
    ['one RPC that is not in a list', { rpcUrls: first }, [first]],
    ['decimals as text', { nativeCurrency: { symbol: 'TST', decimals: '18' } }, [first]],
    ['no decimals', { nativeCurrency: { name: 'Test', symbol: 'TST' } }, [first]],
  ])('a chain with %s gets its prompt', async ([, fields, expected]) => {
    const wallet = await walletOn(chain)
    const outcome = wallet.dapp.request('wallet_addEthereumChain', added(fields))
    const { prompt } = await Promise.race([wallet.screenThat(({ screen }) => screen.prompt), outcome])
    expect(prompt.rows.filter(({ label }) => label === 'RPC').map(({ value }) => value.text)).toEqual(expected)
  })

  test('a chain with no usable RPC is told why', async () => {
    const { dapp } = await walletOn(chain)
    const outcome = dapp.request('wallet_addEthereumChain', added({ rpcUrls: [''] }))
    await expect(outcome).rejects.toMatchObject({ code: -32602, message: expect.stringContaining('rpcUrls[0]') })
  })
})

describe('a card ends no later than what it signs', () => {
  const typed = (primaryType, members, message) => ({
    types: { [primaryType]: struct(members) },
    primaryType,
    domain: { chainId: chain.id, verifyingContract: chain.addresses.usdc },
    message,
  })
  const signTyped = (...args) => ['eth_signTypedData_v4', [account, typed(...args)]]
  const requests = {
    'an ERC-3009 authorisation': (validBefore) =>
      signTyped(
        'TransferWithAuthorization',
        'address from, address to, uint256 value, uint256 validAfter, uint256 validBefore, bytes32 nonce',
        { from: account, to: chain.accounts[1], value: 5, validAfter: 0, validBefore, nonce: toHex(1, { size: 32 }) },
      ),
    'a permit': (deadline) =>
      signTyped('Permit', 'address owner, address spender, uint256 value, uint256 nonce, uint256 deadline', {
        owner: account,
        spender: chain.addresses.router,
        value: usdc(5),
        nonce: 0,
        deadline,
      }),
    'a sign-in': (deadline) => [
      'personal_sign',
      [
        `app.example wants you to sign in with your Ethereum account:\n${account}\n\n\nURI: https://app.example\nVersion: 1\nChain ID: 1\nNonce: 12345678\nIssued At: 2020-01-01T00:00:00Z\nExpiration Time: ${new Date(deadline * 1000).toISOString()}`,
        account,
      ],
    ],
  }

  test.for(Object.keys(requests))('%s', async (name) => {
    const wallet = await walletOn(chain)
    const deadline = secondsFromNow(60)
    const outcome = wallet.dapp.request(...requests[name](deadline))
    const card = await wallet.newCard()
    expect(card.expiresAt).toBe(deadline)
    wallet.machine.offsetMs += 60_000
    await wallet.approve(card).catch(() => undefined)
    await expect(outcome).rejects.toMatchObject({
      ...refused('EXPIRED'),
      message: expect.stringContaining('own deadline'),
    })

    const late = wallet.dapp.request(...requests[name](secondsFromNow(-3600)))
    await expect(late).rejects.toMatchObject({ ...refused('EXPIRED'), message: expect.stringContaining('void') })
  })

  test('an action that its requester made to outlast its swap is not signed after the deadline', async () => {
    const wallet = await walletOn(chain)
    const { timestamp } = await chain.publicClient.getBlock({ blockTag: 'pending' })
    const bound = await wallet.dapp.prepare(await chain.swap({ deadline: timestamp + 60n }))
    const outcome = wallet.dapp.submit(rehash(bound, { expires_at: secondsFromNow(300) }))
    const card = await wallet.newCard()
    await chain.rpc('evm_increaseTime', [61])
    await chain.mine()
    await wallet.approve(card)
    await expect(outcome).rejects.toMatchObject(refused('STATE_CHANGED'))
  })

  test("a swap, by the chain's clock", async () => {
    await chain.rpc('evm_increaseTime', [3600])
    await chain.mine()
    const wallet = await walletOn(chain)
    const [{ timestamp }, before] = [await chain.publicClient.getBlock({ blockTag: 'pending' }), secondsFromNow(90)]
    wallet.dapp.send(await chain.swap({ deadline: timestamp + 90n }))
    expect(Math.abs((await wallet.newCard()).expiresAt - before)).toBeLessThan(5)
  })
})
