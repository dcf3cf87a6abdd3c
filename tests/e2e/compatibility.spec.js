import { readFileSync } from 'node:fs'
import { recoverMessageAddress, recoverTypedDataAddress } from 'viem'
import { approving } from '../support/approving.js'
import { test as base, callOwner, expect, loopbackOnly } from '../support/index.js'
import { buttonNames, noteRequests, startTestDapp } from '../support/test-dapp.js'
import { steps } from '../support/test-dapp-steps.js'

const quoted = (cell) => Array.from(cell.matchAll(/`(.+?)`/g), ([, name]) => name)

/** Each section of the document that has a table of buttons, with one entry for each button. */
const sections = readFileSync(new URL('../../docs/compatibility.md', import.meta.url), 'utf8')
  .split(/^## /m)
  .filter((section) => /^\| Action +\| Buttons /m.test(section))
  .map((section) => {
    const [title, ...lines] = section.split(/\r?\n/)
    const rows = lines.filter((line) => line.startsWith('|')).slice(2)
    const entries = rows.flatMap((row) => {
      const [, , buttons, request, result] = row.split('|').map((cell) => cell.trim())
      return quoted(buttons).map((button) => ({ button, method: quoted(request)[0], result }))
    })
    return { title, entries }
  })

const test = base.extend({
  chainOptions: [{ chainId: 1 }, { option: true }],
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
  async site({}, use) {
    const site = await startTestDapp()
    await use(site)
    await site.stop()
  },
  async walletDefaults({ chain, openChain }, use) {
    const chains = [chain, await openChain({ chainId: 11155111 })]
    await use({
      chains: chains.map(({ id, url }) => ({ id, name: `Anvil ${id}`, rpcUrls: [url] })),
      launchOptions: loopbackOnly,
    })
  },

  async stage({ wallet, site, chain, openChain }, use) {
    const page = await wallet.context.newPage()
    await page.addInitScript(noteRequests)
    async function open(query = '') {
      await page.goto(`${site.url}/${query}`)
      await expect(page.locator('#activeProviderName')).toHaveText('Countersign')
    }
    const { approve } = approving({ wallet, chain })
    await use({ page, open, wallet, chain, account: chain.accounts[0], openChain, approve })
  },
})

const opensCard = /^(eth_send|eth_sign|personal_sign|eth_requestAccounts|wallet_(request|add|watch))/
const isRead = ({ method }) =>
  /^(eth_(get[A-DF-Z]|call|chainId|accounts|blockNumber|estimateGas|gasPrice)|net_version)/.test(method)

/** That the wallet did what the page asked, and not only that it answered. */
async function checkAnswer({ chain, account }, { method, params, result }) {
  if (method === 'eth_sendTransaction') {
    expect(await chain.receipt(result)).toMatchObject({ status: 'success', to: params[0].to.toLowerCase() })
    expect((await chain.publicClient.getTransaction({ hash: result })).input).toBe(params[0].data ?? '0x')
  } else if (method === 'personal_sign') {
    expect(await recoverMessageAddress({ message: { raw: params[0] }, signature: result })).toBe(account)
  } else if (method.startsWith('eth_signTypedData')) {
    // One of the page's addresses has a wrong checksum, which viem refuses.
    const typedData = JSON.parse(params[1].replace(/"0x\w{40}"/g, (address) => address.toLowerCase()))
    expect(await recoverTypedDataAddress({ ...typedData, signature: result })).toBe(account)
  }
}

async function press(stage, { button, method, result }) {
  const { page, wallet, chain } = stage
  const { before, next, after, warning, prompts, outcomes = method ? [result] : [] } = steps[button] ?? {}
  const control = page.locator(`button#${button}, #${button} button, button.${button}`)
  if (result === 'disabled') return expect(control).toBeDisabled()

  await before?.(stage)
  const sentBefore = await chain.sent()
  await page.evaluate(() => window.asked.splice(0))
  await control.click()
  await next?.(stage)

  const asked = () => page.evaluate(() => window.asked)
  const answers = async () => (await asked()).filter((note) => note.method === method).slice(0, outcomes.length)
  const cards = opensCard.test(method) ? outcomes.filter((outcome) => /^works|4001$/.test(outcome)) : []
  for (const outcome of cards.slice(0, prompts)) {
    const review = await wallet.nextReview()
    if (warning) expect(review.card.warnings).toContainEqual(expect.stringContaining(warning))
    await (outcome === 'works' ? review.approve() : review.reject())
  }
  await expect.poll(async () => (await answers()).filter(({ outcome }) => outcome).length).toBe(outcomes.length)

  const notes = await answers()
  const got = notes.map(({ outcome }) => outcome)
  expect(got, notes.map(({ message }) => message).join('\n')).toEqual(outcomes)
  for (const note of notes.filter(({ outcome }) => outcome === 'works')) await checkAnswer(stage, note)
  await after?.(stage)
  if (result === 'page only') expect((await asked()).filter((note) => !isRead(note))).toEqual([])
  else expect(got[0]).toBe(result)
  if (result !== 'works') expect(await chain.sent()).toEqual(sentBefore)
}

for (const [index, { title, entries }] of sections.entries()) {
  test(`docs/compatibility.md is true of the test dapp: ${title}`, async ({ stage, site }) => {
    test.setTimeout(180_000)
    const connectsItself = index === 0
    if (!connectsItself) await callOwner(stage.wallet, 'sites.connect', { origin: site.url })
    await stage.open()

    const listed = sections.flatMap(({ entries }) => entries.map(({ button }) => button))
    expect(listed.toSorted(), 'each button of the page, once').toEqual((await stage.page.evaluate(buttonNames)).sort())

    for (const entry of entries.filter(({ result }) => result !== 'not pressed')) {
      await test.step(`${entry.button} ${entry.result}`, () => press(stage, entry))
    }
  })
}
