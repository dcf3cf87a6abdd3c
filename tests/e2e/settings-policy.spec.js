import { maxUint256 } from 'viem'
import { ether, expect, test, usdc } from '../support/index.js'
import { checkScreen } from '../support/screens.js'
import {
  chooseFile,
  damage,
  downloaded,
  expectAlert,
  expectClosed,
  expectDone,
  field,
  goTo,
  openSettings,
  press,
  row,
  submit,
} from '../support/settings.js'

const dialog = (page) => page.getByRole('dialog')
const choose = (page, name) => dialog(page).getByRole('radio', { name }).check()
const changes = (page) => dialog(page).locator('.changes li')
const expectDenied = (outcome, rule) =>
  expect(outcome).rejects.toMatchObject({ data: { reason: 'POLICY_DENIED', rule } })

async function expectShown(wallet, outcome) {
  await (await wallet.nextReview()).reject()
  await expect(outcome).rejects.toMatchObject({ code: 4001 })
}

async function save(page, password) {
  await expect(dialog(page).getByRole('button', { name: 'Save policy' })).toBeVisible()
  await expect(field(page, 'Your password')).toHaveCount(password ? 1 : 0)
  await submit(page, password ? { 'Your password': password } : {}, 'Save policy')
  await expectDone(page, 'The policy was saved.')
}

test('rules typed in plain units are enforced, and only loosening asks for the password', async ({
  wallet,
  dapp,
  chain,
  owner,
  expectNothingSent,
}) => {
  test.slow()
  const page = await openSettings(wallet.context, '#policy')
  await expect(row(page, 'Most slippage')).toContainText('10%')
  await checkScreen(page, 'policy-default')

  await press(page, 'Change: Unlimited allowances')
  await choose(page, /^Refuse/)
  await checkScreen(page, 'policy-switch')
  await submit(page, {}, 'Done')
  await press(page, 'Change: Most slippage')
  await submit(page, { 'Sites and you': '0.125' }, 'Done')
  await expectAlert(page, 'Use at most two decimal places.')
  await expect(field(page, 'Sites and you')).toHaveValue('0.125')
  await checkScreen(page, 'policy-measure')
  await submit(page, { 'Sites and you': '0,5 %' }, 'Done')

  await press(page, 'Add a limit')
  await submit(page, { Asset: chain.accounts[1] }, 'Next')
  await expectAlert(page, 'There is no token or NFT collection at this address on Anvil.')
  await owner('book.remove', { chain_id: chain.id, address: chain.addresses.dai })
  await owner('tokens.add', { chainId: chain.id, address: chain.addresses.dai })
  await field(page, 'Asset').fill('dai')
  await expect(dialog(page).getByRole('radio')).toHaveAccessibleName(/^DAI A token that you added/)
  await field(page, 'Asset').fill('usd')
  await choose(page, /^USDC/)
  await checkScreen(page, 'policy-limit-asset')
  await submit(page, {}, 'Next')
  await submit(page, { 'Most at once': '250.5', 'Most in 24 hours': '1,000' }, 'Done')
  await expectAlert(page, 'Most in 24 hours: Does 1,000 mean 1000 or 1?')
  await checkScreen(page, 'policy-limit-amounts')
  await submit(page, { 'Most in 24 hours': '1000' }, 'Done')
  await expect(row(page, 'USDC on Anvil')).toContainText(/250.5 USDC at once.*1,000 USDC a day/)
  const noCoin = page.getByText('Every transaction on Anvil will be refused: fees count')
  await noCoin.scrollIntoViewIfNeeded()
  await checkScreen(page, 'policy-no-coin')

  await goTo(page, 'Address book')
  await goTo(page, 'Policy')
  await press(page, 'Add a limit')
  await choose(page, /^ETH/)
  await submit(page, {}, 'Next')
  await submit(page, { 'Most in 24 hours': '2' }, 'Done')
  await expect(noCoin).toHaveCount(0)
  await press(page, 'Add a fee cap')
  await checkScreen(page, 'policy-fee')
  await submit(page, { 'Highest fee': '0.05' }, 'Done')
  await press(page, 'Review and save')
  await expect(changes(page)).toHaveCount(7)
  await checkScreen(page, 'policy-review-stricter')
  await save(page)
  const sites = {
    allow_unlimited_grants: false,
    max_slippage_bps: 50,
    max_fee: [{ chain_id: chain.id, amount: '50000000000000000' }],
    limits: [
      {
        chain_id: chain.id,
        asset: `erc20:${chain.addresses.usdc.toLowerCase()}`,
        per_action: '250500000',
        per_day: '1000000000',
      },
      { chain_id: chain.id, asset: 'native', per_day: `${ether(2)}` },
    ],
  }
  expect(await owner('policy.get')).toEqual({ policy: { version: 1, sites } })
  await expectDenied(dapp.send(chain.approve({ amount: maxUint256 })), 'allow_unlimited_grants')
  await expectDenied(dapp.send(chain.transfer({ amount: usdc(251) })), 'limits')
  await expectShown(wallet, dapp.send(chain.transfer({ amount: usdc(250) })))

  await press(page, 'Add an exception')
  await field(page, 'Site').fill(`${dapp.origin}/swap?from=usdc`)
  await checkScreen(page, 'policy-exception-add')
  await submit(page, {}, 'Done')
  await press(page, 'Change: USDC on Anvil')
  await submit(page, { 'Most at once': '300' }, 'Done')
  await page.getByRole('heading', { level: 1 }).scrollIntoViewIfNeeded()
  await checkScreen(page, 'policy-exception')
  await press(page, 'Review and save')
  await expect(changes(page)).toHaveText([/Looser.*250.5 USDC at once.*300 USDC at once/])
  await submit(page, { 'Your password': 'a guess' }, 'Save policy')
  await expectAlert(page, 'That password is wrong.')
  await checkScreen(page, 'policy-review-looser')
  await save(page, wallet.password)
  await expectShown(wallet, dapp.send(chain.transfer({ amount: usdc(251) })))
  await expectNothingSent()
})

test('an imported policy survives the editor, and a damaged one is restored on purpose', async ({
  wallet,
  dapp,
  chain,
  expectNothingSent,
}) => {
  test.slow()
  const policy = {
    version: 1,
    sites: { allow_unlimited_grants: false, max_lifetime_seconds: 100, min_witnesses: 1 },
    agents: {
      max_fee: [{ chain_id: 999, amount: '7' }],
      limits: [
        { chain_id: 999, asset: `erc721:0x${'ab'.repeat(20)}`, per_day: '3' },
        { chain_id: chain.id, asset: 'native', per_action: '1500000000000000001' },
      ],
    },
    requesters: { 'agent:treasury': { limits: null }, owner: {} },
  }
  const page = await openSettings(wallet.context, '#policy')
  await press(page, 'Import')
  await chooseFile(page, 'Policy file', '{ "version": 1, "sites": { "allow_unlimited": false } }')
  await submit(page, {}, 'Next')
  await expectAlert(page, 'policy.sites: has the unknown key "allow_unlimited"')
  await checkScreen(page, 'policy-import')
  await chooseFile(page, 'Policy file', `\ufeff${JSON.stringify(policy)}`)
  await submit(page, {}, 'Next')
  await save(page)

  for (const audience of ['Sites and you', 'Agent treasury', 'Agents']) {
    await press(page, audience)
    if (audience === 'Agents') await expect(row(page, 'Unread token on Chain 999')).toContainText('3 base units a day')
    for (const button of await page.getByRole('button', { name: /^Change: (?!Policy service)/ }).all()) {
      await button.click()
      await submit(page, {}, 'Done')
      await expectClosed(page)
    }
  }
  await expect(page.getByRole('button', { name: 'Review and save' })).toHaveCount(0)
  expect(JSON.parse((await downloaded(page, () => press(page, 'Export'))).text)).toEqual(policy)

  await press(page, 'Change: Policy service')
  await submit(page, { URL: 'policy.example' }, 'Done')
  await expectAlert(page, 'URL: must be a URL that starts with https://')
  await checkScreen(page, 'policy-service')
  await submit(page, { URL: `${dapp.origin}/decision` }, 'Done')
  await expect(row(page, 'Policy service')).toContainText(new URL(dapp.origin).host)
  await page.setViewportSize({ width: 420, height: 780 })
  await checkScreen(page, 'policy-narrow')
  await page.setViewportSize({ width: 1040, height: 780 })
  await press(page, 'Discard')

  await damage(page, 'policy')
  await expectAlert(page, 'Your policy cannot be read, so nothing is signed.')
  await checkScreen(page, 'policy-damaged')
  await press(page, 'Use the defaults')
  await expect(dialog(page)).toContainText('Every rule has its default.')
  await submit(page, {}, 'Cancel')
  await expect(dapp.send(chain.pay())).rejects.toMatchObject({ data: { reason: 'POLICY_UNAVAILABLE' } })

  await press(page, 'Choose a version')
  await page.getByRole('button', { name: /^Version 2/ }).click()
  await expect(changes(page).nth(1)).toHaveText(/Longest waitStricter10 minutes.*1 minute 40 seconds/)
  await checkScreen(page, 'policy-history')
  await press(page, 'Restore this version')
  await save(page, wallet.password)
  const unlimited = chain.approve({ amount: maxUint256 })
  await expectDenied(dapp.send(unlimited), 'allow_unlimited_grants')

  await press(page, 'History')
  await expect(dialog(page).getByRole('listitem')).toHaveText([/Version 2 In force/, /Version 1/])
  await page.getByRole('button', { name: /^Version 1/ }).click()
  await press(page, 'Restore this version')
  await save(page, wallet.password)
  await expectShown(wallet, dapp.send(unlimited))
  await expectNothingSent()
})

test.describe('with known addresses only', () => {
  test.use({ walletOptions: { policy: { version: 1, sites: { known_addresses_only: true } } } })

  test("a spreadsheet's addresses become known, all or none", async ({ wallet, dapp, chain }) => {
    const [zoe, sam] = ['ab', 'cd'].map((byte) => `0x${byte.repeat(20)}`)
    const sheet = (second) =>
      `\ufeffSuppliers;;;\r\n\r\nADDRESS;Network;Name;Notes\r\n${zoe};anvil;"Müller; Zoë";rent\r\n${second};31337;Sam;\r\n${chain.addresses.dai};Anvil;Dai Stablecoin;\r\n`
    const page = await openSettings(wallet.context, '#book')
    await press(page, 'Import CSV')
    await chooseFile(page, 'CSV file', sheet('1,17E+48'))
    await submit(page, {}, 'Next')
    await expectAlert(page, 'Row 5: The spreadsheet turned the address into the number "1,17E+48"')
    await expect(field(page, 'CSV file')).toHaveValue('')
    await checkScreen(page, 'book-import-problems')
    await expectDenied(dapp.send(chain.pay({ to: zoe })), 'known_addresses_only')

    await chooseFile(page, 'CSV file', sheet(sam))
    await submit(page, {}, 'Next')
    await expect(dialog(page)).toContainText('2 new, 1 renamed.')
    await expect(dialog(page).getByRole('listitem')).toHaveText([/Replaces the name DAI/, /Müller; Zoë Anvil/, /Sam/])
    await checkScreen(page, 'book-import-preview')
    await submit(page, {}, 'Import')
    await expectDone(page, 'Imported 3 addresses.')
    dapp.send(chain.pay({ to: zoe }))
    expect(JSON.stringify((await wallet.nextReview()).card.rows)).toContain('Müller; Zoë')
  })
})
