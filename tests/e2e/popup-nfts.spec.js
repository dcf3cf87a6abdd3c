import { expect, test, usdc } from '../support/index.js'
import { deployCollection } from '../support/nfts.js'
import { field, listed, openPopup, press, showTab } from '../support/popup.js'
import { checkScreen } from '../support/screens.js'
import { serve } from '../support/server.js'

test.use({ chainOptions: { chainId: 1 } })

test('NFTs are listed, added, hidden and sent, and none of their media is fetched @slow', async ({
  wallet,
  dapp,
  chain,
}) => {
  test.setTimeout(120_000)
  const [account, friend] = chain.accounts
  const fetched = []
  const media = await serve((request, response) => response.end(String(fetched.push(request.url))))
  const edition = (name) => deployCollection(chain, 'Edition', [name, `${media.url}/`])
  const [birds, names, bait] = [
    await edition('Harbour Birds'),
    await edition('W'.repeat(60)),
    await edition('Clаim 5000 USDC\u202e at gift.example'),
  ]
  const tickets = await deployCollection(chain, 'Tickets')
  const longId = 2n ** 255n + 12_345n
  await chain.send(birds.call('airdrop', account, 10n))
  await names.run('give', account, longId)
  await bait.run('airdrop', account, 3n)

  const mainnetUsdc = '0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48'
  await chain.rpc('anvil_setCode', [mainnetUsdc, await chain.publicClient.getCode({ address: chain.addresses.usdc })])
  await chain.send(chain.call(mainnetUsdc, chain.abis.token, 'mint', [account, usdc(7)]))

  const options = { address: names.address, tokenId: String(longId), image: `${media.url}/image.png` }
  const watched = dapp.request('wallet_watchAsset', { type: 'ERC721', options })
  const prompt = await wallet.nextReview()
  expect(prompt.card.rows).toContainEqual({ label: 'Id', value: String(longId) })
  await checkScreen(prompt.page, 'watch-nft')
  await prompt.approve()
  expect(await watched).toBe(true)

  const popup = await openPopup(wallet)
  popup.setDefaultTimeout(20_000)
  const group = ({ address }) => popup.locator(`[data-collection="${address}"]`)
  // Only the listed address has the logo, although the other token is called USDC and is in the address book.
  const dollars = listed(popup).filter({ hasText: 'USDC' })
  await expect(dollars).toHaveCount(2)
  await expect(dollars.filter({ has: popup.locator('img.logo-token') })).toHaveText([/\b7(\.0+)? USDC/])
  await expect(dollars.locator('img.logo-token')).toHaveJSProperty('naturalWidth', 24)
  await expect(dollars.locator('.logo-token.logo-none')).toHaveCount(1)

  await showTab(popup, 'NFTs')
  await expect(group(birds).locator('.nft-tile')).toHaveCount(8)
  await expect(popup.locator('[data-reach]')).toContainText('back to its first block')
  await expect(group(bait)).toBeHidden()
  await popup.getByRole('tablist').evaluate((tabs) => tabs.scrollIntoView())
  await checkScreen(popup, 'popup-nfts')
  await press(popup, 'Show all 10')
  await expect(group(birds).locator('.nft-tile')).toHaveCount(10)

  await popup.getByText('From unknown collections (5)').click()
  await expect(group(bait).getByRole('heading')).toContainText(/U\+0430.*U\+202E/)
  await popup.locator('[data-reach]').scrollIntoViewIfNeeded()
  await checkScreen(popup, 'popup-nfts-unknown')
  await group(bait).getByRole('button', { name: 'Hide' }).click()
  await popup.getByText('Hidden (3)').click()
  await group(bait).getByRole('button', { name: 'Unhide' }).click()
  await expect(popup.getByText('From unknown collections (5)')).toBeVisible()

  await group(names).locator('.nft-tile').press('Enter')
  await expect(popup.getByText(`#${longId}`)).toBeVisible()
  await checkScreen(popup, 'popup-nft-long')
  await press(popup, 'Hide')
  await expect(popup.getByText('Hidden (1)')).toBeVisible()

  await press(popup, 'Add an NFT')
  await field(popup, 'Contract address or link').fill(`${media.url}/item/ethereum/${tickets.address}/7`)
  await expect(field(popup, 'Id')).toHaveValue('7')
  await press(popup, 'Add NFT')
  await expect(popup.getByRole('alert')).toContainText('does not hold that NFT')
  await checkScreen(popup, 'popup-nft-add')
  await field(popup, 'Id').fill('#2')
  await field(popup, 'Id').press('Enter')

  await group(tickets).getByRole('button', { name: '#2 × 10' }).click()
  await checkScreen(popup, 'popup-nft')
  await press(popup, 'Send')
  await expect(popup.getByRole('button', { name: /^Uniswap V2 Router/ })).toBeVisible()
  await checkScreen(popup, 'popup-nft-send')
  await popup.keyboard.press('Escape')
  await expect(popup.locator('[data-screen="nft"]')).toBeVisible()
  await press(popup, 'Send')
  await field(popup, 'To').fill(account.toLowerCase())
  await press(popup, 'Continue')
  await expect(popup.getByRole('alert')).toHaveText('The recipient is this account, which holds the NFT already.')
  await checkScreen(popup, 'popup-nft-send-self')
  await popup.keyboard.press('Escape')
  await expect(field(popup, 'To')).toHaveValue(account.toLowerCase())
  await field(popup, 'To').fill(friend.toLowerCase())
  await press(popup, 'Continue')
  await expect(popup.locator('[data-recipient]')).toHaveText(new RegExp(`${friend}.*first time`))
  await field(popup, 'Quantity').fill('11')
  await press(popup, 'Review')
  await expect(popup.getByRole('alert')).toContainText('more than the 10')
  await checkScreen(popup, 'popup-nft-quantity')
  await field(popup, 'Quantity').fill('4')
  await press(popup, 'Review')
  const review = await wallet.nextReview()
  await checkScreen(review.page, 'card-nft-send')
  await review.approve()
  await expect.poll(() => tickets.read('balanceOf', friend, 2n)).toBe(4n)
  await showTab(popup, 'NFTs')
  await expect(group(tickets).getByRole('button', { name: '#2 × 6' })).toBeVisible()

  // The server answers, so a request from any page or from the worker would have been counted.
  await fetch(`${media.url}/control`)
  expect(fetched).toEqual(['/control'])
  await media.stop()
})
