import { extensionUrl } from '../../dist/node/testing/owner.js'
import { typedData } from '../support/approving.js'
import { verifyFiles } from '../support/command.js'
import { expect, test } from '../support/index.js'
import { checkScreen } from '../support/screens.js'
import { downloaded, expectClosed, field, openSettings, press } from '../support/settings.js'

const countNodes = (page) => page.evaluate(() => document.querySelectorAll('*').length)

test('prompts from many origins in one tab are limited, end with their page, and go in one click', async ({
  wallet,
  openSite,
  openDapp,
  owner,
}) => {
  const waiting = async () => (await owner('queue.view'))?.waiting.length ?? 0
  const { page } = await openDapp({ connected: false })
  async function flood(count) {
    for (let frames = 0; frames < count; frames++) {
      const { url } = await openSite()
      await page.evaluate(
        (src) =>
          new Promise((onload) =>
            document.body.append(Object.assign(document.createElement('iframe'), { src, onload })),
          ),
        url,
      )
      await page
        .frames()
        .at(-1)
        .evaluate(() => {
          for (let id = 900_000; id < 900_008; id++) {
            const params = [{ chainId: `0x${id.toString(16)}`, chainName: 'Flood', rpcUrls: ['https://rpc.example'] }]
            window.ethereum.request({ method: 'wallet_addEthereumChain', params }).catch(() => undefined)
          }
        })
    }
  }
  await flood(3)
  await expect.poll(waiting).toBe(12)
  const prompt = await wallet.nextReview()
  await expect(prompt.page.getByRole('status').first()).toHaveText('1 of 12')
  await checkScreen(prompt.page, 'prompt-flood')
  await press(prompt.page, 'Reject all from this tab')
  await expect.poll(waiting).toBe(0)

  await flood(1)
  await expect.poll(waiting).toBe(8)
  await page.close()
  await expect.poll(waiting).toBe(0)
})

test('10,000 values make a small page, on which each can be reached', async ({ wallet, dapp, chain }) => {
  const values = Array.from({ length: 10_000 }, (_, at) => at % 251)
  const typed = typedData({ name: 'Survey', chainId: chain.id }, { Answers: 'uint8[10000] values' }, { values })
  const outcome = dapp.request('eth_signTypedData_v4', [chain.accounts[0], typed])
  const review = await wallet.nextReview()
  async function expectReachable(page, summary) {
    await page.getByText(summary, { exact: true }).click()
    await page.getByLabel(/^Page, of/).fill('300')
    await expect(page.locator('[data-paged] [data-row]').first()).toHaveText(`values[7554]${7554 % 251}`)
    expect(await countNodes(page)).toBeLessThan(3000)
  }
  await expectReachable(review.page, 'Every argument')
  await review.page.locator('.paged-bar').evaluate((bar) => bar.scrollIntoView({ block: 'center' }))
  await checkScreen(review.page, 'long-list')
  await review.approve()
  await outcome
  const journal = await openSettings(wallet.context, '#journal')
  await journal.getByRole('button', { name: /Sign typed data/ }).click()
  await expectReachable(journal, 'The card as it was shown')
})

/** Runs in a page of the extension. The age that counts is the one beside each line. */
async function ageJournal(ms) {
  const settled = (request) =>
    new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)))
  const database = await settled(indexedDB.open('countersign'))
  const store = database.transaction('journal', 'readwrite').objectStore('journal')
  await Promise.all((await settled(store.getAll())).map((row) => settled(store.put({ ...row, at: row.at - ms }))))
  database.close()
}

test('the owner saves an archive, and only a whole one lets its entries be removed', async ({
  wallet,
  dapp,
  chain,
}) => {
  const outcome = dapp.request('personal_sign', ['An old message', chain.accounts[0]])
  await (await wallet.nextReview()).approve()
  await outcome
  const page = await openSettings(wallet.context)
  await page.evaluate(ageJournal, 40 * 24 * 3600_000)
  await page.goto(extensionUrl('options.html#journal'))
  await expect(page.getByRole('button', { name: /Sign message/ })).toBeVisible()

  await press(page, 'Archive')
  const dialog = page.getByRole('dialog')
  await expect(dialog).toContainText(/\d+ entries, up to/)
  await checkScreen(page, 'archive-save')
  const archive = await downloaded(page, () => press(dialog, 'Save archive'))
  async function submit(text) {
    await field(dialog, 'The saved archive').setInputFiles({
      name: archive.name,
      mimeType: 'text/plain',
      buffer: Buffer.from(text),
    })
    await field(dialog, 'Your password').fill(wallet.password)
    await press(dialog, 'Check and remove')
  }
  await submit(archive.text.slice(0, -700))
  await expect(dialog.getByRole('alert')).toContainText('not a whole archive')
  await checkScreen(page, 'archive-remove')
  await submit(archive.text)
  await expectClosed(page)
  await expect(page.getByText(/Entries 1 to \d+ are in an archive/)).toBeVisible()
  await expect(page.getByRole('button', { name: /Sign message/ })).toHaveCount(0)
  await page.getByText(/Entries 1 to/).scrollIntoViewIfNeeded()
  await checkScreen(page, 'archive-done')

  const rest = await downloaded(page, () => press(page, 'Export journal'))
  expect(verifyFiles(archive.text, rest.text)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Messages signed: 1'),
  })
})
