import { shown } from '../support/approving.js'
import { expect, test, usdc } from '../support/index.js'
import { checkScreen } from '../support/screens.js'

const aavePool = '0x87870Bca3F3fD6335C3F4ce8392D69350B4fA4E2'

test.use({ chainOptions: { chainId: 1 } })

test('the bundled registry reads a call to its contract, and the dictionary one to another, and each call is mined', async ({
  wallet,
  dapp,
  chain,
}) => {
  const [, bob] = chain.accounts
  const { address: elsewhere, abi } = await chain.deploy('LendingPool', [])
  await chain.rpc('anvil_setCode', [aavePool, await chain.publicClient.getCode({ address: elsewhere })])
  await chain.send(chain.approve({ spender: aavePool, amount: usdc(250) }))
  const supply = chain.call(aavePool, abi, 'supply', [chain.addresses.usdc, usdc(250), bob, 7])

  const outcome = dapp.send(supply)
  const review = await wallet.nextReview()
  const { card, page } = review
  expect(card.title).toBe('Supply')
  expect(shown(card, 'Amount to supply')).toBe('250 USDC')
  expect(shown(card, 'Recipient')).toContain(bob)
  expect(shown(card, 'Collateral recipient')).toContain(bob)
  expect(shown(card, 'Read by')).toContain('Bundled ERC-7730 descriptor: Aave')
  expect(shown(card, 'referralCode')).toBe('7 unexplained')
  await checkScreen(page, 'descriptor')
  await review.approve()

  expect((await chain.receipt(await outcome)).status).toBe('success')
  const supplied = await chain.publicClient.readContract({
    address: aavePool,
    abi,
    functionName: 'supplied',
    args: [bob],
  })
  expect(supplied).toBe(usdc(250))

  await test.step('at another address, only the dictionary names the function', async () => {
    await chain.send(chain.approve({ spender: elsewhere, amount: usdc(250) }))
    const outcome = dapp.send({ ...supply, to: elsewhere })
    const review = await wallet.nextReview()
    expect(review.card.title).toBe('Call supply')
    expect(shown(review.card, 'Send')).toBe('250 USDC not guaranteed')
    expect(shown(review.card, 'Read by')).toBe('The bundled dictionary')
    await expect(review.page.getByText('Nobody: the function’s name is a guess')).toBeInViewport()
    await checkScreen(review.page, 'name-only')
    await review.approve()
    expect((await chain.receipt(await outcome)).status).toBe('success')
  })
})
