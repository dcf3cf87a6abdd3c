import { concat, keccak256, recoverAddress, TypedDataEncoder, verifyMessage, verifyTypedData } from 'ethers'
import { stringToHex } from 'viem'
import { createSiweMessage } from 'viem/siwe'
import { approving, shown, typedData, valuesOf } from '../support/approving.js'
import { expect, test } from '../support/index.js'
import { checkScreen } from '../support/screens.js'

// Signatures are checked with ethers, which shares no code with the wallet's hashing.
const signerOf = ({ domain, types, message }, signature) => verifyTypedData(domain, types, message, signature)
const textOf = ({ rows }) => rows.map(({ label, value }) => `${label}: ${value}`).join('\n')
const order = (domain, amount = 5) => typedData(domain, { Order: 'uint256 amount' }, { amount })

test.describe(() => {
  test.use({ chainOptions: { chainId: 137 } })

  test('Typed data with chainId 137, "137", "0x89"; as JSON text or as an object; a number above 2^53', async ({
    wallet,
    dapp,
    chain,
  }) => {
    const { approve } = approving({ wallet, dapp, chain })
    const [account] = chain.accounts
    const sign = (data, method = 'eth_signTypedData_v4') => dapp.request(method, [account, data])
    const large = '9007199254740993'
    const on = (chainId) => order({ name: 'Shop', chainId }, large)
    const { domain, types, message } = on(137)

    for (const [form, method] of [
      [on(137)],
      [on('137'), 'eth_signTypedData_v3'],
      [JSON.stringify(on('0x89'))],
      [JSON.stringify(on(137)).replace(`"${large}"`, large)],
    ]) {
      const { card, result } = await approve(sign(form, method))
      expect(shown(card, 'Digest')).toBe(TypedDataEncoder.hash(domain, types, message))
      expect(shown(card, 'amount')).toContain(large)
      expect(signerOf(on(137), result)).toBe(account)
    }

    await expect(sign(order(domain, 2 ** 53)), 'a number that the page may have rounded').rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining('message.amount'),
    })
    await expect(sign(on('0x1'))).rejects.toMatchObject({ code: -32003, data: { reason: 'CHAIN_MISMATCH' } })
  })
})

test('types has no EIP712Domain; a key that its type lacks; verifyingContract as string; Permit(string note)', async ({
  wallet,
  dapp,
  chain,
}) => {
  const { signTyped } = approving({ wallet, dapp, chain })
  const [account, bob] = chain.accounts
  const domain = { name: 'USD Coin', version: '1', chainId: chain.id, verifyingContract: chain.addresses.usdc }

  await test.step('types has no EIP712Domain', async () => {
    const { card, result } = await signTyped(order({ ...domain, salt: null, audited: 'by everyone' }))
    expect(signerOf(order(domain), result)).toBe(account)
    expect(shown(card, 'Domain name')).toBe('USD Coin')
    expect(textOf(card)).not.toMatch(/salt|by everyone/)
  })

  await test.step('The message has a key that its type lacks', async () => {
    const declared = order({ name: 'Shop' })
    const sent = { ...declared, domain: { ...domain, name: 'Shop' }, message: { amount: 5, refund: 'guaranteed' } }
    sent.types = { ...declared.types, EIP712Domain: [{ name: 'name', type: 'string' }] }
    const { card, result } = await signTyped(sent, 'typed-dropped')
    expect(signerOf(declared, result)).toBe(account)
    expect(card.warnings).toContainEqual(
      expect.stringMatching(/^Dropped, and not signed.*domain\.chainId.*message\.refund/),
    )
    expect(textOf(card)).not.toContain('guaranteed')
    expect(shown(card, 'Valid on')).toBe('any chain')
    expect(valuesOf(card, 'Contract')).toEqual([])
  })

  await test.step('verifyingContract declared as string', async () => {
    const data = order({ verifyingContract: 'cosmos' })
    const EIP712Domain = [{ name: 'verifyingContract', type: 'string' }]
    const { card, result } = await signTyped({ ...data, types: { ...data.types, EIP712Domain } })
    expect(shown(card, 'Domain verifyingContract')).toBe('cosmos')
    expect(valuesOf(card, 'Contract')).toEqual([])
    const separator = TypedDataEncoder.hashStruct('EIP712Domain', { EIP712Domain }, data.domain)
    const struct = TypedDataEncoder.hashStruct('Order', data.types, data.message)
    expect(recoverAddress(keccak256(concat(['0x1901', separator, struct])), result)).toBe(account)
  })

  await test.step('Permit(string note)', async () => {
    const data = typedData(domain, { Permit: 'string note' }, { note: 'Parking', spender: bob, value: 1 })
    const { card } = await signTyped(data, 'typed-undescribed')
    expect(card.title).toBe('Sign typed data')
    expect(card.warnings).toContainEqual(expect.stringContaining('Effects unknown'))
    expect(shown(card, 'note')).toBe('Parking field of the message')
    expect(textOf(card)).not.toMatch(/Allow|Spender/)
  })
})

test('personal_sign with [address, data]; a 32-letter sentence; U+202E in a message; 60 blank lines', async ({
  wallet,
  dapp,
  chain,
}) => {
  const { approve } = approving({ wallet, dapp, chain })
  const [account] = chain.accounts
  const sentence = 'I agree to the terms of service.'
  const usual = (text) => [stringToHex(text), account]
  expect(sentence).toHaveLength(32)

  for (const [text, paramsOf, drawn, screen] of [
    ['Swapped', (text) => usual(text).reverse(), 'Swapped'],
    ['Not hex: café', (text) => [text, account.toLowerCase()], 'Not hex: café'],
    [sentence, usual, sentence],
    ['Pay \u202e0001 coins', usual, 'Pay [U+202E]0001 coins', 'text-direction'],
    [`Welcome${'\n'.repeat(61)}I sell my house`, usual, 'Welcome[60 blank lines]I sell my house', 'text-blank-lines'],
  ]) {
    const { card, result } = await approve(dapp.request('personal_sign', paramsOf(text)), screen)
    expect(shown(card, 'Message')).toBe(drawn)
    expect(verifyMessage(text, result)).toBe(account)
  }

  await expect(dapp.request('personal_sign', [keccak256('0x'), account])).rejects.toMatchObject({
    data: { reason: 'OPAQUE_PAYLOAD' },
  })
})

test('Sign-in message for another host; localhost with or without port and scheme', async ({
  wallet,
  openDapp,
  site,
  chain,
}) => {
  const [address] = chain.accounts
  const origin = site.url.replace('127.0.0.1', 'localhost')
  const { host } = new URL(origin)
  const dapp = await openDapp({ origin, connected: true })
  const { approve } = approving({ wallet, dapp, chain })
  const common = {
    address,
    chainId: chain.id,
    nonce: 'a1b2c3d4',
    uri: origin,
    version: '1',
    statement: 'Welcome back.',
  }
  const signIn = (text) => dapp.request('personal_sign', [stringToHex(text), address])

  for (const [claim, screen] of [
    [{ domain: host }, 'sign-in'],
    [{ domain: 'localhost' }],
    [{ domain: host, scheme: 'http' }],
    [{ domain: 'localhost', scheme: 'http' }],
  ]) {
    const text = createSiweMessage({ ...common, ...claim })
    const { card, result } = await approve(signIn(text), screen)
    expect(card).toMatchObject({ title: 'Sign in', warnings: [] })
    expect(verifyMessage(text, result)).toBe(address)
  }

  const stolen = signIn(createSiweMessage({ ...common, domain: 'bank.example' }))
  const message = `The message signs in to "bank.example", but the request came from ${origin}.`
  await expect(stolen).rejects.toMatchObject({ code: -32003, message, data: { reason: 'DOMAIN_MISMATCH' } })
  const refusal = await wallet.nextReview({ kind: 'refusal' })
  await expect(refusal.page.getByText(message)).toBeVisible()
  await checkScreen(refusal.page, 'sign-in-refused')
})
