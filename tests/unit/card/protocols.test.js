import { getAddress, maxUint256, toHex, zeroAddress, zeroHash } from 'viem'
import { expect, test } from 'vitest'
import { summaryRows } from '../../../lib/core/card/breakdown.ts'
import { coapprovalCard } from '../../../lib/core/card/coapproval.ts'
import { diffTerms } from '../../../lib/core/card/diff.ts'
import { messageCard } from '../../../lib/core/card/message-card.ts'
import { summaryOf } from '../../../lib/core/card/proposal.ts'
import { messageTerms } from '../../../lib/core/card/terms.ts'
import { plainText } from '../../../lib/core/card/values.ts'
import { decodeCall } from '../../../lib/core/decode/call.ts'
import { field } from '../../../lib/core/decode/fields.ts'
import { readMessage } from '../../../lib/core/decode/message.ts'
import { namedField } from '../../../lib/core/decode/names.ts'
import { parseTypedData } from '../../../lib/core/decode/payload.ts'
import { limitsOf } from '../../../lib/core/decode/reading.ts'
import { messageFacts } from '../../../lib/core/policy/verdict.ts'
import { struct } from '../../support/actions.js'
import {
  encode,
  execTransaction,
  multicall,
  multiSend,
  safeTypedData,
  seaportOrder,
} from '../../support/protocol-calls.js'
import {
  account,
  asset,
  bob,
  cautioned,
  context as chain,
  nft,
  read,
  receive,
  refusal,
  router,
  multi as safe,
  send,
  usdc,
  weth,
} from '../decode/support.js'
import { context } from './support.js'

const message = {
  intent_id: 'one',
  requester: 'https://app.example',
  chain_id: 1,
  account,
  scheme: 'eip712',
  digest: zeroHash,
  policy_version: '1',
  expires_at: 1,
}
const readTyped = (typedData) => readMessage(parseTypedData(typedData, 'v4'), { account }, chain)
const cardOf = async (typedData) => messageCard(context, message, zeroHash, await readTyped(typedData))
const lines = (rows) => rows.map(({ label, value }) => `${label}: ${plainText(value)}`)
const dangers = ({ warnings }) => warnings.filter(({ tone }) => tone === 'danger').map(({ text }) => text)
const containing = (parts) => parts.map((part) => expect.stringContaining(part))

const usd = asset('erc20', usdc)
const pay = (to) => ({ to: usdc, data: encode('transfer(address,uint256)', [to, 1_000_000n]) })
const safeTx = (fields) => safeTypedData(1, safe, fields)
const knownMultiSend = '0x9641d764fc13c8B624c04430C7356C1C7C8102e2'
const batch = (...calls) => ({ to: knownMultiSend, operation: 1, data: multiSend(...calls) })

test("a Safe's payment is in the tree, and is not the signer's own", async () => {
  const card = await cardOf(safeTx(batch(pay(bob))))
  expect(card.rows.filter(({ flow }) => flow)).toEqual([])
  expect(lines(card.tree[0].children[0].children[0].rows)).toEqual(['Amount: 1 USDC', `Recipient: ${bob}`])
  expect(card.warnings).toEqual([{ text: expect.stringContaining("Safe's own MultiSend"), tone: 'caution' }])
})

test.each([
  ['a delegatecall to anything else', { ...pay(bob), operation: 1 }, ['It can take everything']],
  [
    'a delegatecall deep in a batch',
    batch({ to: router, data: execTransaction({ ...pay(bob), operation: 1 }) }),
    ['It can take everything'],
  ],
  ['a gas refund', { ...pay(bob), gasPrice: 1, refundReceiver: router }, ['gas refund']],
  [
    'a new owner',
    { to: safe, data: encode('addOwnerWithThreshold(address,uint256)', [bob, 1n]) },
    ['who controls the Safe'],
  ],
  ['a module', { to: safe, data: encode('enableModule(address)', [bob]) }, ['can move everything']],
  ...['approve', 'increaseAllowance'].map((name) => [
    `an unlimited ${name}`,
    { to: usdc, data: encode(`${name}(address,uint256)`, [bob, maxUint256]) },
    ['take all the USDC'],
  ]),
  ['nothing, in a plain payment', pay(bob), []],
])('a Safe transaction is loud about %s', async (_, fields, expected) => {
  expect(dangers(await cardOf(safeTx(fields)))).toEqual(containing(expected))
})

test('inner parties and grants reach the policy and the diff', async () => {
  const approval = { to: usdc, data: encode('approve(address,uint256)', [router, maxUint256]) }
  const [before, after] = [await readTyped(safeTx(pay(account))), await readTyped(safeTx(batch(pay(bob), approval)))]
  const { parties, grants } = messageFacts(after, 60)
  expect(parties).toEqual(
    expect.arrayContaining([
      { role: 'recipient', address: bob, isPaid: true },
      { role: 'spender', address: router, isPaid: false },
      { role: 'target', address: knownMultiSend, isPaid: false },
    ]),
  )
  expect(grants).toMatchObject([{ asset: usd, spender: router, amount: maxUint256 }])
  const { changes } = diffTerms(messageTerms(context, message, before), messageTerms(context, message, after))
  expect(changes[0]).toMatchObject({ label: 'Recipient', before: { address: account }, after: { address: bob } })
})

test("a multicall keeps the account's limits, and Multicall3 does not", async () => {
  const { data } = pay(bob)
  expect(limitsOf(await read(usdc, multicall(data)))).toEqual([send(usd, 1_000_000n), receive(usd, 1_000_000n, bob)])
  const aggregated = await read(router, encode('aggregate3((address,bool,bytes)[])', [[[usdc, true, data]]]))
  expect(limitsOf(aggregated)).toEqual([])
  expect(aggregated.children).toMatchObject([
    { mayFail: true, sentBy: { sender: router }, beneficiaries: [{ address: bob }] },
  ])
})

const numbered = (count) => Array.from({ length: count }, (_, index) => getAddress(toHex(index + 16, { size: 20 })))

test.each([
  [
    'selector 0xdeadbeef',
    encode('aggregate((address,bytes)[])', [
      [
        [usdc, pay(bob).data],
        [router, '0xdeadbeef'],
      ],
    ]),
  ],
  ['neither a call nor a delegatecall', execTransaction({ ...pay(bob), operation: 2 })],
  ['zero address', multiSend({ to: zeroAddress })],
  ['middle of a call', encode('multiSend(bytes)', ['0x0001'])],
  ['more than 16 deep', numbered(17).reduce((inner) => multicall(inner), '0x')],
  ['more than 256 calls', multicall(...Array(257).fill('0x'))],
  [
    'more than 300 different addresses',
    encode('swapExactETHForTokens(uint256,address[],address,uint256)', [1n, numbered(300), bob, 1n]),
  ],
])('refuses: %s', (cause, calldata) => expect(read(router, calldata)).rejects.toMatchObject(refusal(cause)))

test.each([
  ['deposit(uint256,address)', [5n, account], [send(usd, 5n)]],
  ['deposit(uint256,address)', [maxUint256, account], []],
  ['mint(uint256,address)', [5n, bob], [receive(asset('erc20', weth), 5n, bob)]],
  ['withdraw(uint256,address,address)', [5n, bob, account], [receive(usd, 5n, bob)]],
  ['redeem(uint256,address,address)', [5n, account, account], [send(asset('erc20', weth), 5n)]],
  ['redeem(uint256,address,address)', [5n, account, bob], []],
])("a vault's %s fixes one side only", async (signature, args, limits) => {
  const call = { account, target: weth, value: 0n, calldata: encode(signature, args) }
  const answering = (links) => ({ tokenFacts: async () => ({ standard: 'erc20', hasCode: true, links }) })
  expect((await decodeCall(call, answering({ vaultAsset: usdc }))).limits).toEqual(limits)
  await expect(decodeCall(call, answering({}))).rejects.toMatchObject(refusal('does not answer as an ERC-4626 vault'))
})

const listing = (consideration, fields) => seaportOrder(1, account, [[2, nft, 7, 1]], consideration, fields)
const price = (amount, to) => [1, usdc, 0, amount, to]

test.each([
  ['a sale with a fee', [price(98, account), price(2, bob)], []],
  ['nothing in return', [], ['Nothing comes back']],
  ['the price to another', [price(100, bob)], ['Nothing comes back']],
  ['a price that falls to nothing', [price([100, 0], account)], ['Nothing comes back']],
  ['dust in return', [price(1, account), price(99, bob)], ['Others get more']],
])('Seaport: %s', async (_, consideration, expected) => {
  expect(dangers(await cardOf(listing(consideration)))).toEqual(containing(expected))
})

test('Seaport: a sliding price shows its lowest, and a partial order promises no amount', async () => {
  const falling = [price([9_000_000, 5_000_000], account)]
  expect(lines((await cardOf(listing(falling))).rows)).toContain('Receive at least: 5 USDC')
  expect(limitsOf(await readTyped(listing(falling, { orderType: 1 }))).map(({ kind }) => kind)).toEqual(['send'])
})

test('Seaport: a gift among several orders is loud', async () => {
  const [sale, gift] = [listing([price(100, account)]), listing([])]
  const types = { ...sale.types, BulkOrder: struct('OrderComponents[2] tree') }
  const card = await cardOf({
    ...sale,
    types,
    primaryType: 'BulkOrder',
    message: { tree: [sale.message, gift.message] },
  })
  expect(dangers(card)).toEqual(containing(['Nothing comes back']))
})

const cowOrder = (fields, verifyingContract = '0x9008D19f58AAbD9eD0D60971565AA8510560ab41') => ({
  types: {
    Order: struct(
      'address sellToken,address buyToken,address receiver,uint256 sellAmount,uint256 buyAmount,uint32 validTo,bytes32 appData,uint256 feeAmount,string kind,bool partiallyFillable,string sellTokenBalance,string buyTokenBalance',
    ),
  },
  primaryType: 'Order',
  domain: { name: 'Gnosis Protocol', version: 'v2', chainId: 1, verifyingContract },
  message: {
    sellToken: usdc,
    buyToken: `0x${'e'.repeat(40)}`,
    receiver: zeroAddress,
    sellAmount: 99_000_000,
    buyAmount: `${10n ** 18n}`,
    validTo: 1_900_000_000,
    appData: zeroHash,
    feeAmount: 1_000_000,
    kind: 'sell',
    partiallyFillable: false,
    sellTokenBalance: 'erc20',
    buyTokenBalance: 'erc20',
    ...fields,
  },
})

test.each([
  [{}, ['Send: 100 USDC', 'Receive at least: 1 ETH'], []],
  [{ kind: 'buy' }, ['Send at most: 100 USDC', 'Receive: 1 ETH'], []],
  [{ partiallyFillable: true }, ['Send at most: 100 USDC'], []],
  [{ receiver: bob }, ['Send: 100 USDC'], ['another address']],
  [{ buyAmount: 0 }, ['Send: 100 USDC', 'Receive at least: 0 ETH'], ['no minimum']],
])('a CoW order with %o', async (fields, flows, expected) => {
  const card = await cardOf(cowOrder(fields))
  expect(lines(card.rows.filter(({ flow }) => flow))).toEqual(flows)
  expect(dangers(card)).toEqual(containing(expected))
})

test("an order for another contract than the protocol's says so", async () => {
  expect((await readTyped(cowOrder({}, router))).cautions).toEqual([cautioned('not a known address of CoW Protocol')])
})

test("a descriptor's rows are set apart, and do not repeat the flows", () => {
  const summary = [
    field.amount('Amount', usd, 5n),
    namedField('To', { type: 'address', address: bob }),
    field.text('Network fee', 'none'),
    { ...field.text('Safe nonce', 1), isBuiltIn: true },
  ]
  const rows = summaryRows(
    context,
    { source: 'Your descriptor x.json', beneficiaries: [], summary },
    { amounts: [{ asset: usd, amount: 5n }], parties: [bob] },
  )
  expect(rows.map(({ label, wordedBy }) => [label, wordedBy])).toEqual([
    ['Network fee', 'Your descriptor x.json names these fields'],
    ['Safe nonce', undefined],
  ])
})

const undescribed = (members, fields) => ({
  types: { Note: struct(members) },
  primaryType: 'Note',
  domain: { name: 'Notes', chainId: 1 },
  message: fields,
})

test("a requester's own words do not silence the warning of unknown effects", async () => {
  const { warnings } = await cardOf(undescribed('uint256 id', { id: 1, 'effects unknown': 1 }))
  expect(warnings.map(({ text }) => text)).toEqual(containing(['Effects unknown: Countersign', 'Dropped']))
})

test("a field that is named like one of the card's own rows is not taken for it", async () => {
  const shown = await cardOf(undescribed('address From,address Spender', { From: bob, Spender: bob }))
  expect(lines(summaryOf(shown).rows)).toEqual([`Signed by: Main ${account}`])
  const { rows } = coapprovalCard(context, { request: { message }, message, reviewHash: zeroHash, notes: {}, shown })
  expect(lines(rows.filter(({ wordedBy }) => wordedBy))).toEqual([`From: ${bob}`, `Spender: ${bob}`])
})
