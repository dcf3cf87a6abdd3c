import { parseSignature, recoverMessageAddress } from 'viem'
import { createSiweMessage } from 'viem/siwe'
import { approving, shown, typedData } from '../support/approving.js'
import { bundle } from '../support/bundle.js'
import { test as base, ether, expect, loopbackOnly, usdc } from '../support/index.js'

const test = base.extend({
  second: async ({ openChain }, use) => use(await openChain({ chainId: 1337 })),
  walletDefaults: ({ chain, second }, use) =>
    use({
      chains: [chain, second].map(({ id, url }) => ({ id, name: `Anvil ${id}`, rpcUrls: [url] })),
      addressBook: second.addressBook,
      launchOptions: loopbackOnly,
    }),
})

for (const library of ['wagmi', 'ethers']) {
  test(`${library} connects, switches chain, signs in, signs a permit and sends`, async ({
    wallet,
    dapp,
    chain,
    second,
  }) => {
    const { page, origin } = dapp
    const [owner, spender, bob] = second.accounts
    const { approve } = approving({ wallet, dapp, chain: second })
    const ask = (step, input) => page.evaluate(([step, input]) => window.client[step](input), [step, input])
    await page.addScriptTag({ content: await bundle(library) })
    await page.evaluate((chainIds) => window.start(chainIds), [chain.id, second.id])

    expect(await approve(ask('connect'))).toMatchObject({ card: { kind: 'connect' }, result: owner })
    expect(await ask('switchChain', second.id)).toBe(second.id)

    const claims = { address: owner, domain: new URL(origin).host, nonce: 'a1b2c3d4' }
    const message = createSiweMessage({ ...claims, chainId: second.id, uri: origin, version: '1' })
    const signIn = await approve(ask('signMessage', message))
    expect(signIn.card.title).toBe('Sign in')
    expect(await recoverMessageAddress({ message, signature: signIn.result })).toBe(owner)
    expect(await second.publicClient.verifySiweMessage({ ...claims, message, signature: signIn.result })).toBe(true)

    const token = second.addresses.usdc
    const [value, deadline] = [usdc(250), 4_102_444_800n]
    const permit = await approve(
      ask(
        'signTypedData',
        typedData(
          { name: 'USD Coin', version: '1', chainId: second.id, verifyingContract: token },
          { Permit: 'address owner,address spender,uint256 value,uint256 nonce,uint256 deadline' },
          { owner, spender, value, nonce: 0n, deadline },
        ),
      ),
    )
    expect(shown(permit.card, 'Allow')).toMatch(/^250 USDC/)
    const { v, r, s } = parseSignature(permit.result)
    const args = [owner, spender, value, deadline, Number(v), r, s]
    const submitted = await approve(
      ask('write', { address: token, abi: second.abis.token, functionName: 'permit', args }),
    )
    expect(submitted.result).toBe(true)
    expect(await second.allowance(token, spender)).toBe(value)

    const payment = { to: bob, value: ether(1.5) }
    const refused = page.evaluate((payment) => window.client.pay(payment).catch(window.client.isRejection), payment)
    await (await wallet.nextReview()).reject()
    expect(await refused, 'the library knows a rejection for what it is').toBe(true)
    expect(await second.sent()).toHaveLength(1)

    const paid = await approve(ask('pay', payment))
    expect(shown(paid.card, 'Send')).toBe('1.5 ETH')
    expect(paid.result).toBe(true)
    expect(await second.publicClient.getBalance({ address: bob })).toBe(ether(10_001.5))
    expect(await chain.sent(), 'on the first chain').toEqual([])
  })
}
