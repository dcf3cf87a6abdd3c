import { TypedDataEncoder, verifyTypedData } from 'ethers'
import { maxUint160, maxUint256, pad, parseSignature } from 'viem'
import { approving, shown, typedData, valuesOf } from '../support/approving.js'
import { ether, expect, test, usdc } from '../support/index.js'
import { installPermit2, permit2ChainOptions } from '../support/permit2.js'

test.use({ chainOptions: permit2ChainOptions })

const [deadline, deadlineText] = [4_102_444_800n, '2100-01-01 00:00:00 UTC']
const [expiration, expirationText] = [4_133_980_800, '2101-01-01 00:00:00 UTC']

function vrs(signature) {
  const { v, r, s } = parseSignature(signature)
  return [Number(v), r, s]
}

test('ERC-2612, DAI and ERC-3009 cards say who may take what, until when', async ({ wallet, dapp, chain }) => {
  const { signTyped } = approving({ wallet, dapp, chain })
  const [owner, , bob] = chain.accounts
  const { router: spender, usdc: token, dai } = chain.addresses
  const domainOf = (name, verifyingContract) => ({ name, version: '1', chainId: chain.id, verifyingContract })
  const relay = (...call) => chain.send({ ...chain.call(...call), from: bob })

  await test.step('ERC-2612', async () => {
    const Permit = 'address owner,address spender,uint256 value,uint256 nonce,uint256 deadline'
    const message = { owner, spender, value: usdc(250), nonce: 0, deadline }
    const { card, result } = await signTyped(typedData(domainOf('USD Coin', token), { Permit }, message), 'permit-2612')
    expect(card).toMatchObject({ title: 'Allow spending', warnings: [] })
    expect(shown(card, 'Allow')).toBe('250 USDC until you revoke it')
    expect(shown(card, 'Spender')).toContain(`Uniswap V2 Router ${spender}`)
    expect(shown(card, 'Signature deadline')).toBe(deadlineText)
    await relay(token, chain.abis.token, 'permit', [owner, spender, usdc(250), deadline, ...vrs(result)])
    expect(await chain.allowance(token)).toBe(usdc(250))
  })

  // Maker's contract is not among the test contracts, so these signatures are only recovered.
  await test.step('DAI', async () => {
    const Permit = 'address holder,address spender,uint256 nonce,uint256 expiry,bool allowed'
    const permit = (allowed) =>
      typedData(
        domainOf('Dai Stablecoin', dai),
        { Permit },
        { holder: owner, spender: bob, nonce: 0, expiry: 0, allowed },
      )
    const { card, result } = await signTyped(permit(true), 'permit-dai')
    expect(shown(card, 'Allow')).toBe('Unlimited DAI until you revoke it')
    expect(shown(card, 'Signature deadline')).toBe('none')
    expect(card.warnings).toContainEqual(expect.stringContaining('could take all your DAI'))
    expect(card.warnings).toContainEqual(expect.stringContaining('a plain account'))
    const { domain, types, message } = permit(true)
    expect(verifyTypedData(domain, types, message, result)).toBe(owner)
    expect((await signTyped(permit(false))).card).toMatchObject({ title: 'Revoke allowance', warnings: [] })
  })

  await test.step('ERC-3009', async () => {
    const { address, abi } = await chain.deploy('PaymentToken', [owner])
    const domain = domainOf('Euro Coin', address)
    const members = 'address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce'
    for (const [verb, submitter, nonce] of [
      ['Transfer', 'Anyone', pad('0x01')],
      ['Receive', 'The recipient', pad('0x02')],
    ]) {
      const message = { from: owner, to: bob, value: ether(12.5), validAfter: 0n, validBefore: deadline, nonce }
      const data = typedData(domain, { [`${verb}WithAuthorization`]: members }, message)
      const { card, result } = await signTyped(data, verb === 'Transfer' && 'permit-3009')
      expect(card.title).toBe('Authorise a payment')
      expect(shown(card, 'Send')).toMatch(/^12\.5 EURC /)
      expect(shown(card, 'Recipient')).toContain(bob)
      expect(shown(card, 'Can be submitted by')).toBe(submitter)
      expect(shown(card, 'Signature deadline')).toBe(deadlineText)
      await relay(address, abi, `${verb.toLowerCase()}WithAuthorization`, [...Object.values(message), ...vrs(result)])
    }
    expect(await chain.balanceOf(address, bob)).toBe(ether(25))

    const nonce = pad('0x03')
    const cancel = typedData(
      domain,
      { CancelAuthorization: 'address authorizer,bytes32 nonce' },
      { authorizer: owner, nonce },
    )
    const { card, result } = await signTyped(cancel, 'permit-3009-cancel')
    expect(card.title).toBe('Cancel a payment authorisation')
    await relay(address, abi, 'cancelAuthorization', [owner, nonce, ...vrs(result)])
  })
})

test('Permit2: unlimited is 2^160-1, and expiration and sigDeadline differ @slow', async ({ wallet, dapp, chain }) => {
  const { signTyped, mine } = approving({ wallet, dapp, chain })
  const permit2 = await installPermit2(chain)
  const [owner] = chain.accounts
  const { router: spender, usdc: token, dai } = chain.addresses
  const PermitDetails = 'address token,uint160 amount,uint48 expiration,uint48 nonce'
  const rest = 'details,address spender,uint256 sigDeadline'

  const single = { details: { token, amount: maxUint160, expiration, nonce: 0 }, spender, sigDeadline: deadline }
  const one = await signTyped(
    typedData(permit2.domain, { PermitSingle: `PermitDetails ${rest}`, PermitDetails }, single),
    'permit2-single',
  )
  const unlimited = `Unlimited USDC until ${expirationText} through Permit2`
  expect(shown(one.card, 'Allow')).toBe(unlimited)
  expect(shown(one.card, 'Signature deadline')).toBe(deadlineText)
  const submitted = await mine(permit2.call('permit', [owner, single, one.result]))
  expect(shown(submitted, 'Allow')).toBe(unlimited)
  expect(await permit2.allowance(token, spender)).toEqual([maxUint160, expiration, 1])

  const details = [
    { token, amount: usdc(5), expiration, nonce: 1 },
    { token: dai, amount: ether(7), expiration: 2 ** 48 - 1, nonce: 0 },
  ]
  const batch = { ...single, details }
  const many = await signTyped(
    typedData(permit2.domain, { PermitBatch: `PermitDetails[] ${rest}`, PermitDetails }, batch),
    'permit2-batch',
  )
  expect(valuesOf(many.card, 'Allow')).toEqual([
    `5 USDC until ${expirationText} through Permit2`,
    '7 DAI until you revoke it through Permit2',
  ])
  await mine(permit2.call('permit', [owner, batch, many.result]))
  expect(await permit2.allowance(dai, spender)).toEqual([ether(7), 2 ** 48 - 1, 1])
})

test('Permit2: a one-off transfer does not sign its recipient @slow', async ({ wallet, dapp, chain }) => {
  const { signTyped } = approving({ wallet, dapp, chain })
  const permit2 = await installPermit2(chain)
  const [owner, , spender, anyone] = chain.accounts
  const tokens = [
    { token: chain.addresses.usdc, amount: usdc(3) },
    { token: chain.addresses.dai, amount: ether(4) },
  ]
  const Order = [{ name: 'price', type: 'uint256' }]
  const witnessArgs = [
    TypedDataEncoder.hashStruct('Order', { Order }, { price: 9 }),
    'Order witness)Order(uint256 price)TokenPermissions(address token,uint256 amount)',
  ]

  const forms = [
    'PermitTransferFrom',
    'PermitBatchTransferFrom',
    'PermitWitnessTransferFrom',
    'PermitBatchWitnessTransferFrom',
  ]
  for (const [nonce, form] of forms.entries()) {
    const [isBatch, hasWitness] = [form.includes('Batch'), form.includes('Witness')]
    const oneOrAll = (list) => (isBatch ? list : list[0])
    const members = `TokenPermissions${isBatch ? '[]' : ''} permitted,address spender,uint256 nonce,uint256 deadline`
    const structs = {
      [form]: hasWitness ? `${members},Order witness` : members,
      TokenPermissions: 'address token,uint256 amount',
      Order: 'uint256 price',
    }
    const permit = {
      permitted: oneOrAll(tokens),
      spender,
      nonce,
      deadline,
      ...(hasWitness && { witness: { price: 9 } }),
    }
    const { card, result } = await signTyped(typedData(permit2.domain, structs, permit), `permit2-${form}`)

    expect(card.title).toBe('Allow one transfer')
    const amounts = isBatch ? ['3 USDC', '4 DAI'] : ['3 USDC']
    expect(valuesOf(card, 'Allow')).toEqual(amounts.map((amount) => `${amount} until ${deadlineText} through Permit2`))
    expect(valuesOf(card, 'Recipient')).toEqual([])
    expect(card.warnings).toContainEqual(expect.stringContaining('names no recipient'))
    expect(card.warnings.join().includes('Effects unknown')).toBe(hasWitness)

    const requests = oneOrAll(tokens.map(({ amount }) => ({ to: anyone, requestedAmount: amount })))
    const args = [permit, requests, owner, ...(hasWitness ? witnessArgs : []), result]
    await chain.send(permit2.call(hasWitness ? 'permitWitnessTransferFrom' : 'permitTransferFrom', args, spender))
  }
  expect(await Promise.all(tokens.map(({ token }) => chain.balanceOf(token, anyone)))).toEqual([usdc(12), ether(8)])
})

test('calls to Permit2 are read and mined @slow', async ({ wallet, dapp, chain }) => {
  const { mine } = approving({ wallet, dapp, chain })
  const permit2 = await installPermit2(chain)
  const [owner, other, bob] = chain.accounts
  const { router: spender, usdc: token } = chain.addresses

  const approved = await mine(permit2.call('approve', [token, spender, usdc(40), expiration]), 'permit2-approve')
  expect(shown(approved, 'Allow')).toBe(`40 USDC until ${expirationText} through Permit2`)
  expect(shown(approved, 'Contract')).toContain(`Permit2 ${permit2.address}`)
  expect(await permit2.allowance(token, spender)).toEqual([usdc(40), expiration, 0])

  const revoked = await mine(permit2.call('lockdown', [[{ token, spender }]]), 'permit2-lockdown')
  expect(revoked.title).toBe('Revoke allowance')
  expect((await mine(permit2.call('invalidateNonces', [token, spender, 5]))).title).toBe('Cancel unused permits')
  expect(await permit2.allowance(token, spender)).toEqual([0n, expiration, 5])

  await chain.send({ ...chain.approve({ spender: permit2.address, amount: maxUint256 }), from: other })
  await chain.send(permit2.call('approve', [token, owner, usdc(10), expiration], other))
  const pulled = await mine(permit2.call('transferFrom', [other, bob, usdc(6), token]), 'permit2-transfer')
  expect(shown(pulled, 'Recipient gets')).toMatch(/^6 USDC/)
  expect(valuesOf(pulled, 'Send')).toEqual([])
  expect(pulled.warnings).toEqual([`This moves the tokens of ${other}, not of your account.`])
  expect(await chain.balanceOf(token, bob)).toBe(usdc(6))
})
