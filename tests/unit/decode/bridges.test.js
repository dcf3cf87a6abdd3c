import { concat, encodeAbiParameters, pad, parseAbiParameters, slice, toHex, zeroAddress, zeroHash } from 'viem'
import { describe, expect, test } from 'vitest'
import { namedBy } from '../../../lib/core/decode/limits.ts'
import { rulesFor } from '../../../lib/core/policy/document.ts'
import { defaultPolicy } from '../../../lib/core/policy/edits.ts'
import { messageFacts, requireAllowed } from '../../../lib/core/policy/verdict.ts'
import { callTo, parties, readRoute } from './routes-support.js'
import { account, asset, bob, cautioned, encode, refusal, router, send, shown, usdc, weth } from './support.js'

const USDC = asset('erc20', usdc)
const notSimulated = cautioned('not simulated')
const solanaKey = pad('0x01', { dir: 'right' })

const order = { depositor: account, recipient: account, inputToken: usdc, outputToken: usdc, chainId: 8453n }
const across = (changes) =>
  readRoute('Across SpokePool', 'depositV3', {
    ...order,
    inputAmount: 2_000_000n,
    outputAmount: 1_990_000n,
    ...changes,
  })

describe('Across', () => {
  test('what is due on the other chain is shown, and is no limit', async () => {
    const reading = await across({ recipient: bob })
    expect(reading).toMatchObject({
      intent: 'Bridge to Base',
      limits: [send(USDC, 2_000_000n)],
      cautions: [notSimulated],
    })
    expect(shown(reading.summary)).toEqual({ 'Asked for on Base': 'at least 1.99 USDC' })
    expect(parties(reading)).toEqual([['Recipient on Base', bob]])
    expect(namedBy([reading]).receive_min).toEqual([])
  })

  test('a stranger who would get the refund is a party', async () => {
    expect(parties(await across({ depositor: bob }))).toContainEqual(['A refund goes to', bob])
  })

  test('a message and a recipient without a key are warned of', async () => {
    expect((await across({ message: '0x12' })).cautions).toContainEqual(cautioned('instructions'))
    expect((await across({ recipient: zeroAddress })).cautions).toContainEqual(cautioned('lost', 'danger'))
  })
})

describe('LI.FI', () => {
  const transfer = { token: usdc, receiver: account, amount: 100n, chainId: 10n }

  test("the bridge's own recipient counts, and not the one in LI.FI's record", async () => {
    const terms = { send: { endpoint: 30184, to: pad(bob), amount: 100n, least: 99n } }
    const reading = await readRoute('LI.FI', 'startBridgeTokensViaStargate', { transfer, terms })
    expect(parties(reading)).toEqual([['Recipient on Base', bob]])
    expect(shown(reading.summary)).toEqual({ 'Asked for on Base': 'at least 99% of the amount' })
  })

  test("with a call, the recipient is whoever the bridge pays, unless that is LI.FI's own contract", async () => {
    const message = encodeAbiParameters(parseAbiParameters('bytes32, bytes[], address'), [zeroHash, [], router])
    const paying = async (facet, terms) =>
      parties(
        await readRoute('LI.FI', `startBridgeTokensVia${facet}`, { transfer: { ...transfer, hasCall: true }, terms }),
      )
    const paid = (address) => [['Recipient on OP Mainnet', address]]
    expect(await paying('AcrossV3', { to: bob, message })).toEqual(paid(bob))
    expect(await paying('Stargate', { send: { endpoint: 30111, to: pad(bob), message } })).toEqual(paid(bob))
    expect(await paying('Chainflip', { callReceiver: bob })).toEqual(paid(bob))
    expect(await paying('AcrossV3', { to: '0xca6e6B692F568055adA0bF72A06D1EBbC938Fb23', message })).toEqual(
      paid(router),
    )
  })

  test.each([
    [54n, 'Base'],
    [999n, 'Gas.zip chain 999'],
    [(54n << 16n) | 55n, 'several chains'],
  ])("Gas.zip's own number %s decides the chain", async (chains, name) => {
    const terms = { to: pad(account, { dir: 'right' }), chains }
    expect((await readRoute('LI.FI', 'startBridgeTokensViaGasZip', { transfer, terms })).intent).toBe(
      `Bridge to ${name}`,
    )
  })

  test('swaps that keep much of the payment are warned of', async () => {
    const swapped = (amount) =>
      readRoute('LI.FI', 'swapAndStartBridgeTokensViaOmniBridge', {
        transfer,
        swaps: [
          { fromToken: usdc, amount, takesFromSender: true },
          { fromToken: weth, amount: 5n },
        ],
      })
    expect(await swapped(101n)).toMatchObject({ limits: [send(USDC, 101n)], cautions: [notSimulated] })
    expect(await swapped(400n)).toMatchObject({ cautions: [cautioned('Only 25%'), notSimulated], hidesRecipient: true })
  })

  test("a recipient on Solana is written as Solana's wallets write it", async () => {
    const order = encode('bridgeWithFee(address,uint256,uint64,uint64,bytes32,uint32,uint8,bytes)', [
      usdc,
      100n,
      0n,
      0n,
      solanaKey,
      5,
      1,
      '0x',
    ])
    const reading = await readRoute('LI.FI', 'startBridgeTokensViaMayan', { transfer, terms: { order } })
    expect(shown(reading.summary)).toEqual({ 'Recipient on Solana': '4uQeVj5tqViQh7yWWGStvkEG1Zmhx6uasJtWCJziofM' })
  })
})

test('the account padded to 32 bytes is not the account on a chain of another kind', async () => {
  const burn = (domain) =>
    readRoute('Circle CCTP TokenMessenger V2', 'depositForBurn', {
      amount: 100n,
      domain,
      to: pad(account),
      token: usdc,
    })
  expect(parties(await burn(6))).toEqual([['Recipient on Base', account]])
  expect(await burn(5)).toMatchObject({ beneficiaries: [], hidesRecipient: true })
})

test('MetaMask Bridge believes an inner call only if it goes to the contract that is known to obey it', async () => {
  const packed = concat([toHex(1, { size: 8 }), pad(account), pad(bob), pad(usdc), pad('0x62'), toHex(10, { size: 8 })])
  const trailing = concat([packed, pad('0x', { size: 44 })])
  const inner = callTo('LI.FI Across Facet', 'startBridgeTokensViaAcrossV4NativePacked', {}, { trailing })
  const types = parseAbiParameters(
    'address, address, address, uint256, address, address, uint256, bytes, uint256, address',
  )
  function bridge(target) {
    const values = [account, target, target, 10n, zeroAddress, zeroAddress, 100n, inner.calldata, 0n, zeroAddress]
    const terms = slice(encodeAbiParameters(types, values), 32)
    return readRoute('MetaMask Bridge', 'bridge', { amount: 100n, terms }, { value: 100n })
  }
  expect(parties(await bridge(inner.target))).toContainEqual(['Recipient on OP Mainnet', bob])
  expect(await bridge(router)).toMatchObject({ intent: 'Bridge to OP Mainnet', cautions: [cautioned('who is paid')] })
})

test('MetaMask Bridge, whose source is unknown, is promised to keep to nothing', async () => {
  const { limits } = await readRoute('MetaMask Bridge', 'bridge', { token: usdc, amount: 100n })
  expect(limits).toEqual([{ ...send(USDC, 100n), basis: 'guess' }])
})

test("a rollup's portal is read only as a payment, never as a call in the account's name", async () => {
  const deposit = (args) =>
    readRoute('Base Portal', 'depositTransaction', { to: bob, amount: 5n, ...args }, { value: 5n })
  expect(parties(await deposit({}))).toEqual([['Recipient on Base', bob]])
  for (const args of [{ data: '0x095ea7b3' }, { isCreation: true }, { amount: 6n }])
    await expect(deposit(args)).rejects.toMatchObject(refusal('act as your account on another chain'))
})

test('a portal pays its recipient only the amount, and leaves the rest of the value with the sender', async () => {
  const deposit = (amount) => readRoute('Base Portal', 'depositTransaction', { to: bob, amount }, { value: 5n })
  expect(parties(await deposit(0n))).toEqual([['Recipient on Base', account]])
  expect(shown((await deposit(2n)).summary)).toEqual({
    'The recipient gets': [2n, 'native'],
    'Stays with the sender there': [3n, 'native'],
  })
})

const paid = { token: usdc, receiver: account, amount: 100n, chainId: 10n }

test.each([
  ['Linea Bridge', 'sendMessage', (least) => ({ to: account, fee: 100n - least }), 100n],
  ['Scroll Messenger', 'sendMessage', (amount) => ({ to: account, amount }), 100n],
  ['Stargate ETH Pool', 'send', (amount) => ({ send: { endpoint: 30184, to: pad(account), amount } }), 100n],
  ['deBridge DLN Source', 'createOrder', (amount) => ({ order: { amount, to: account, chainId: 10n } }), 100n],
  [
    'Circle CCTP TokenMessenger V2',
    'depositForBurn',
    (least) => ({ ...paid, to: pad(account), maxFee: 100n - least }),
    0n,
  ],
  ['LI.FI', 'startBridgeTokensViaPolymerCCTP', (least) => ({ transfer: paid, terms: { fee: 100n - least } }), 0n],
])('%s warns if fees may take over a tenth', async (contract, name, bridging, value) => {
  const read = (least) => readRoute(contract, name, bridging(least), { value })
  expect(await read(90n)).toMatchObject({ cautions: [notSimulated], hidesRecipient: undefined })
  expect(await read(89n)).toMatchObject({ cautions: [cautioned('Only 89%'), notSimulated], hidesRecipient: true })
})

test("THORChain's memo gives what is bought, the minimum, the fee and the refund", async () => {
  const swap = (rest) =>
    readRoute('THORChain Router', 'deposit', { memo: `=:ETH.USDC:${account}/${bob}:${rest}` }, { value: 1000n })
  const reading = await swap('15e7/1/0:a/b:500')
  expect(reading.intent).toBe('Swap through THORChain')
  expect(shown(reading.summary)).toMatchObject({
    Buys: 'ETH.USDC',
    'Asked for': 'at least 1.5 of that asset',
    'Service fee': '10%',
  })
  expect(parties(reading)).toContainEqual(['A refund goes to', bob])
  expect(reading.cautions).not.toContainEqual(cautioned('no minimum'))
  expect((await swap('0')).cautions).toContainEqual(cautioned('no minimum'))
})

test("THORChain's vault is a party, beside the memo's recipient", async () => {
  const memo = `=:ETH.ETH:${bob}/refund:0/1/0`
  const reading = await readRoute('THORChain Router', 'depositWithExpiry', { vault: router, token: usdc, memo })
  expect(parties(reading)).toEqual([
    ['Recipient on Ethereum', bob],
    ['Paid to the vault', router],
  ])
})

describe('a policy of known addresses only', () => {
  const rules = { ...rulesFor(defaultPolicy, 'https://app.example'), known_addresses_only: true }
  function judge(reading) {
    const directory = new Map([account, reading.target].map((address) => [address, { source: 'book' }]))
    return () => requireAllowed({ ...messageFacts({ ...reading, described: true }, 0), spending: [] }, rules, directory)
  }

  test('allows a bridge to the account, and denies one to a stranger', async () => {
    expect(judge(await across({}))).not.toThrow()
    expect(judge(await across({ recipient: bob }))).toThrow(`recipient ${bob} is not in the address book`)
  })

  test.each([
    ['Relay Receiver', 'fallback', {}, { value: 1n, trailing: zeroHash }],
    ['Relay Depository', 'depositErc20', { depositor: account, token: usdc, amount: 1n }],
    ['Socket Gateway (Bungee)', 'fallback', {}, { value: 1n, trailing: '0x01ad12345678' }],
  ])('denies %s, whose call names no recipient', async (...call) => {
    expect(judge(await readRoute(...call))).toThrow('cannot name everyone')
  })
})
