import { approving, shown } from '../support/approving.js'
import { ether, expect, test } from '../support/index.js'

async function funded(chain, name, args) {
  const { address, abi } = await chain.deploy(name, args)
  await chain.send({ ...chain.call(address, abi, 'mint', [chain.accounts[0], ether(100)]), from: chain.deployer })
  return address
}

test('Tokens with 0, 6 or no decimals(); a bytes32 symbol; a Cyrillic letter in a symbol', async ({
  wallet,
  dapp,
  chain,
}) => {
  const { mine } = approving({ wallet, dapp, chain })
  for (const [contract, args, amount, screen] of [
    ['Token', ['Points', 'PTS', 0], '1,500,000 PTS'],
    ['Token', ['Tether', 'USDT', 6], '1.5 USDT'],
    ['EarlyToken', [], '1,500,000 base units of OLD', 'token-no-decimals'],
    ['Token', ['USD Coin', 'USD\u0421', 6], '1.5 USD[\u0421 U+0421]', 'token-cyrillic'],
  ]) {
    const token = await funded(chain, contract, args)
    const card = await mine(chain.transfer({ token, amount: 1_500_000n }), screen)
    expect(shown(card, 'Send')).toBe(`${amount} unlisted token ${token} not guaranteed`)
    expect(await chain.balanceOf(token, chain.accounts[1])).toBe(1_500_000n)
  }
})

test('A transfer of a rebasing token delivers 1 wei less', async ({ wallet, dapp, chain }) => {
  const token = await funded(chain, 'SharesToken')
  const card = await approving({ wallet, dapp, chain }).mine(
    chain.transfer({ token, amount: ether(1) }),
    'token-rebasing',
  )
  expect(shown(card, 'Send')).toMatch(/^1 STK/)
  expect(shown(card, 'Recipient gets')).toBeUndefined()
  expect(card.warnings).toEqual([])
  expect(await chain.balanceOf(token, chain.accounts[1])).toBe(ether(1) - 1n)
})
