import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { deployGuard } from 'countersign/testing'
import { maxUint256, toHex } from 'viem'
import { enforcers } from '../../lib/core/action/guard/contracts.ts'
import { foundryBinary } from '../support/anvil.js'
import { approving } from '../support/approving.js'
import { bundle } from '../support/bundle.js'
import { countersign } from '../support/command.js'
import { openShop } from '../support/fickle.js'
import { ether, expect, loopbackOnly, test, usdc } from '../support/index.js'
import { entriesOf } from '../support/journal.js'
import { connectMcp, mcpCommand } from '../support/mcp.js'
import { openPopup, showTab } from '../support/popup.js'
import * as profiles from '../support/public-rpc.js'
import { checkScreen } from '../support/screens.js'

/** Opens the shop, lets it spend the account's USDC behind the wallet's back, and turns the guard on. */
async function guardedShopper({ wallet, chain, owner }) {
  await deployGuard(chain.url)
  const shop = await openShop(chain)
  await chain.send(chain.approve({ spender: shop.address, amount: maxUint256 }))
  await chain.mine(3)
  await wallet.addAddress({ chain_id: chain.id, address: shop.address, name: 'Shop' })
  await owner('decoders.add', { decoders: shop.decoders, group: shop.address })
  await wallet.guard()
  return shop
}

async function expectGuarded(chain, hash, status) {
  const receipt = await chain.receipt(hash)
  expect(receipt).toMatchObject({ status, to: chain.accounts[0].toLowerCase() })
  return receipt
}

async function sendBatch({ wallet, dapp, chain }, calls) {
  const request = { version: '2.0.0', chainId: toHex(chain.id), atomicRequired: true, calls }
  const { result } = await approving({ wallet }).approve(dapp.request('wallet_sendCalls', [request]))
  const status = () => dapp.request('wallet_getCallsStatus', [result.id])
  await expect
    .poll(status, { timeout: 60_000 })
    .toMatchObject({ status: 200, atomic: true, receipts: [{ status: '0x1' }] })
  await expectGuarded(chain, (await status()).receipts[0].transactionHash, 'success')
}

const verified = async (wallet) => countersign(['verify', '-'], await wallet.journal()).stdout

test('contracts that cheat only when mined are reverted, and Activity says why', async ({
  wallet,
  dapp,
  chain,
  owner,
}) => {
  test.slow()
  const [account] = chain.accounts
  const { usdc: dollars, dai, weth } = chain.addresses
  const [artworks, tickets] = [await chain.deploy('Artworks', [account]), await chain.deploy('Tickets', [account])]
  const shop = await guardedShopper({ wallet, chain, owner })
  const { approve, mine } = approving({ wallet, dapp, chain })
  await chain.send(chain.call(weth, chain.abis.weth, 'deposit', [], ether(5)))
  await chain.send(chain.approve({ token: weth, spender: shop.address, amount: maxUint256 }))
  for (const [name, { address, abi }] of Object.entries({ Artworks: artworks, Tickets: tickets })) {
    await wallet.addAddress({ chain_id: chain.id, address, name })
    await chain.send(chain.call(address, abi, 'setApprovalForAll', [shop.address, true]))
  }
  const holdings = () =>
    Promise.all([
      ...[dollars, dai, weth, artworks.address, shop.address].map((token) => chain.balanceOf(token)),
      chain.publicClient.readContract({ ...tickets, functionName: 'balanceOf', args: [account, 1n] }),
    ])
  const ethHeld = () => chain.publicClient.getBalance({ address: account })
  const [buy, mint] = [shop.call('buy', [usdc(100)]), shop.call('mintPass', [], ether(3))]
  const popup = await openPopup(wallet)
  await showTab(popup, 'Activity')

  async function expectStopped(name, transaction, mineIt, why) {
    const [held, eth] = [await holdings(), await ethHeld()]
    await chain.setAutomine(false)
    const { result: hash } = await approve(dapp.send(transaction))
    await mineIt()
    const { gasUsed, effectiveGasPrice } = await expectGuarded(chain, hash, 'reverted')
    expect(await holdings()).toEqual(held)
    expect(await ethHeld()).toBe(eth - gasUsed * effectiveGasPrice)
    const entry = popup.locator('.entry:not([data-status="logged"])').first()
    await expect(entry.locator('details:not([open]) .entry-facts')).toContainText('The guard stopped it')
    await entry.locator('summary').click()
    await expect(entry).toContainText(why)
    if (name === 'TakeTickets') await checkScreen(popup, `guard-activity-${name}`)
    await shop.behave()
  }

  for (const [trick, transaction, why, loot] of [
    ['TakeMore', buy, 'more than 100 USDC would have left the account'],
    ['PayLess', buy, /the account would have received less than [\d.]+ DAI/],
    ['PayAnother', buy, /the account would have received less than [\d.]+ DAI/],
    ['KeepChange', mint, /more than 1[\d.]* ETH would have left the account/],
    ['TakeToken', buy, /WETH.* would have left the account/, weth],
    ['TakeArtwork', buy, 'ART would have left the account, and none was allowed to', artworks.address],
    ['TakeTickets', buy, 'Tickets #1 would have left the account', tickets.address],
  ]) {
    await test.step(trick, () => expectStopped(trick, transaction, () => shop.mineWithTrick(trick, loot), why))
  }

  await test.step('honest purchases, mints, stakes and batches', async () => {
    const [dollarsBefore, daiBefore] = await holdings()
    for (const transaction of [buy, mint, shop.call('stake', [usdc(50)])]) {
      await mine(transaction)
      await expectGuarded(chain, (await chain.sent()).at(-1), 'success')
    }
    await sendBatch({ wallet, dapp, chain }, [chain.approve(), await chain.swap()])
    expect(await holdings()).toEqual([
      dollarsBefore - usdc(1150),
      daiBefore + ether(100),
      expect.anything(),
      4n,
      1n,
      10n,
    ])
  })

  const mineLate = () => chain.rpc('evm_increaseTime', [1000]).then(() => chain.mine())
  await test.step('mined after its expiry', () => expectStopped('Late', buy, mineLate, 'it was mined after its expiry'))

  await test.step('a missing enforcer and a removed delegation', async () => {
    const [sent, code] = [await chain.sent(), await chain.publicClient.getCode(enforcers.erc20)]
    for (const [address, cause] of [
      [enforcers.erc20.address, enforcers.erc20.name],
      [account, 'its delegation has been removed'],
    ]) {
      await chain.rpc('anvil_setCode', [address, '0x'])
      await chain.mine()
      await expect(dapp.send(buy)).rejects.toMatchObject({
        message: expect.stringContaining(cause),
        data: { reason: 'GUARD_UNAVAILABLE' },
      })
      await chain.rpc('anvil_setCode', [enforcers.erc20.address, code])
    }
    expect(await chain.sent()).toEqual(sent)
  })
  expect(await verified(wallet)).toMatch(/signed as approved: 13\b/)
})

test("wagmi, ethers, cast and an MCP client follow the guarded transaction's hash", async ({
  wallet,
  chain,
  owner,
  openDapp,
  bridge,
  pairAgent,
}) => {
  const { approve } = approving({ wallet })
  const shop = await guardedShopper({ wallet, chain, owner })
  const purchase = { address: shop.address, abi: shop.decoders[0].functions, functionName: 'buy', args: [usdc(10)] }
  for (const library of ['wagmi', 'ethers']) {
    const { page } = await openDapp()
    await page.addScriptTag({ content: await bundle(library) })
    await page.evaluate((id) => window.start([id]), chain.id)
    await page.evaluate(() => window.client.connect())
    const { result } = await approve(page.evaluate((call) => window.client.write(call), purchase))
    expect(result, library).toBe(true)
    await expectGuarded(chain, (await chain.sent()).at(-1), 'success')
  }

  await pairAgent('tools')
  const url = await bridge.start(['rpc', '--agent', 'tools']).firstLine
  const flags = ['--unlocked', '--from', chain.accounts[0], '--rpc-url', url, '--json']
  const cast = bridge.launch([foundryBinary('cast'), 'send', ...flags, shop.address, 'buy(uint256)', `${usdc(10)}`])
  const { status, stdout, stderr } = (await approve(cast.ended)).result
  expect(status, stderr).toBe(0)
  await expectGuarded(chain, JSON.parse(stdout).transactionHash, 'success')

  const { client, call } = await connectMcp(new StdioClientTransport(mcpCommand(bridge, 'tools')))
  expect(await call('get_context')).toMatchObject({ guarded: true })
  const { proposal_hash } = await call('propose_swap', {
    intent_id: 'swap',
    token_in: 'DAI',
    token_out: 'USDC',
    amount_in: '10',
  })
  const { review: id } = entriesOf(await wallet.journal()).find((entry) => entry.proposal_hash === proposal_hash)
  await owner('inbox.open', { ids: [id] })
  const { result } = await approve(call('wait_for_status', { proposal_hash, timeout_seconds: 45 }))
  expect(result).toMatchObject({ state: 'reconciled', transaction_hashes: [expect.any(String)] })
  await expectGuarded(chain, result.transaction_hashes[0], 'success')
  await client.close()
})

test.describe('under chain id 1', () => {
  test.use({
    chainOptions: { chainId: 1 },
    rpcCount: 2,
    walletDefaults: ({ chain, proxies, site }, use) =>
      use({
        chains: [{ id: 1, name: 'Ethereum', rpcUrls: proxies.map(({ publicUrl }) => publicUrl) }],
        addressBook: chain.addressBook,
        connected: [site.url],
        launchOptions: loopbackOnly,
      }),
  })

  test('a swap, a mint and a stake go through flaky RPCs', async ({ wallet, dapp, chain, owner, proxies }) => {
    const shop = await guardedShopper({ wallet, chain, owner })
    for (const [seed, proxy] of proxies.entries()) {
      const own = seed === 0 ? profiles.noArchive() : profiles.smallBatches()
      for (const profile of [own, profiles.throttled({ perSecond: 40 }), profiles.loadBalanced({ seed })])
        profile(proxy, chain)
    }
    await sendBatch({ wallet, dapp, chain }, [chain.approve(), await chain.swap()])
    await sendBatch({ wallet, dapp, chain }, [shop.call('mintPass', [], ether(3)), shop.call('stake', [usdc(50)])])
    expect(await chain.balanceOf(chain.addresses.usdc)).toBe(usdc(100_000 - 1050))
    expect(await chain.balanceOf(shop.address)).toBe(1n)
    expect(await verified(wallet)).toMatch(/signed as approved: 3\b/)
  })
})
