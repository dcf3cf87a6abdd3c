import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { launchWallet } from 'countersign/testing'
import { hashTypedData, toHex, verifyMessage } from 'viem'
import { mnemonicToAccount } from 'viem/accounts'
import { foundryBinary } from '../support/anvil.js'
import { shown, valuesOf } from '../support/approving.js'
import { anvilPhrase } from '../support/authenticator.js'
import { countersign } from '../support/command.js'
import { moveClock } from '../support/faults.js'
import { callOwner, ether, expect, loopbackOnly, test } from '../support/index.js'
import { entriesOf, resigned } from '../support/journal.js'
import { hashOfProposal, proposing } from '../support/proposals.js'
import { checkScreen } from '../support/screens.js'
import {
  chooseFile,
  downloaded,
  expectAlert,
  expectDone,
  field,
  goTo,
  openSettings,
  press,
  submit,
} from '../support/settings.js'

const theirPhrase = `${'zoo '.repeat(11)}wrong`
const [first, second, outsider] = [0, 1, 2].map((addressIndex) => mnemonicToAccount(theirPhrase, { addressIndex }))
const pasted = 'Paste the approval or signature'

const withTeam = test.extend({
  /** A second browser profile, whose wallet holds `first`. */
  async colleague({ chain }, use) {
    const chains = [{ id: chain.id, name: 'Anvil', rpcUrls: [chain.url] }]
    const wallet = await launchWallet({
      mnemonic: theirPhrase,
      chains,
      addressBook: chain.addressBook,
      launchOptions: loopbackOnly,
    })
    await use(wallet)
    await wallet.close()
  },
})

async function requestOf(page) {
  await press(page, 'Send the request')
  return (await downloaded(page, () => submit(page, {}, 'Download'))).text
}

/** Takes a request through the colleague's wallet, and gives the card that they saw and the approval to send back. */
async function cosign(colleague, request, screen) {
  const page = await openSettings(colleague.context, '#approvers')
  await press(page, 'Approve for someone else')
  await submit(
    page,
    { 'Paste the request': `Could you sign this?\n\n${request.replace(/^/gm, '> ')}\nThanks` },
    'Review',
  )
  const review = await colleague.nextReview()
  await checkScreen(review.page, screen)
  await review.approve()
  await expect(page.getByRole('listitem').first()).toContainText(review.card.title)
  const { text } = await downloaded(page, () => page.getByRole('button', { name: 'Download' }).first().click())
  return { card: review.card, approval: text, page }
}

withTeam(
  'two profiles complete a 2-of-2 approval, hours and a restart apart',
  async ({ wallet, colleague, dapp, openDapp, chain }, info) => {
    const [account] = chain.accounts
    let page = await openSettings(wallet.context, '#policy')
    const { draft, propose } = proposing(dapp)
    const calls = [chain.approve(), await chain.swap({ deadline: 2n ** 40n })]

    await test.step('the rule is set in Settings, and submit points to propose', async () => {
      await press(page, 'Turn on: Second approvers')
      const typed = `${first.address.toLowerCase()};\n\n ${second.address}`
      await submit(page, { 'Their addresses': typed, 'How many of them': '3' }, 'Done')
      await expectAlert(page, 'from 1 to 2')
      await checkScreen(page, 'approvers-rule-dialog')
      await submit(page, { 'How many of them': '2' }, 'Done')
      await page.getByText('Who must sign').scrollIntoViewIfNeeded()
      await checkScreen(page, 'approvers-rule')
      await press(page, 'Review and save')
      await expect(page.getByRole('dialog')).toContainText('No approvers are needed under “Agents”')
      await submit(page, { 'Your password': wallet.password }, 'Save policy')
      await expectDone(page, 'The policy was saved')
      await expect(dapp.submit(await dapp.prepare(calls))).rejects.toMatchObject({
        message: expect.stringContaining('countersign_propose'),
        data: { reason: 'POLICY_DENIED', rule: 'approvers' },
      })
    })

    const lasting = await draft(calls)
    const proposal = { ...lasting, deadline: lasting.deadline + 24 * 3600 }
    const hash = await propose(proposal, { instruction: 'Buy some WETH' })
    expect(await dapp.status(hash)).toMatchObject({ state: 'awaiting_approvers' })
    await goTo(page, 'Approvers')
    const request = await requestOf(page)
    expect(hashTypedData(JSON.parse(request))).toBe(hashOfProposal(proposal))

    const given = await test.step('the colleague gets the full card, from their own simulation', async () => {
      const { card, approval, page: theirs } = await cosign(colleague, request, 'approvers-cosign')
      expect(card.title).toBe('Co-sign: Allow spending, then swap')
      expect(shown(card, 'Their account')).toContain(account)
      expect(shown(card, 'Send')).toContain('USDC')
      expect(shown(card, 'Simulation')).toContain('this wallet and 1 RPC')
      await expect(theirs.getByRole('listitem').first()).toContainText(/1,000 USDC.*Spender/)
      await checkScreen(theirs, 'approvers-given')
      const states = entriesOf(await colleague.journal()).filter(({ kind, state }) => kind === 'coapproval' && state)
      expect(states.map(({ state }) => state)).toEqual(
        'received bound simulated allowed in_review approved signed'.split(' '),
      )
      return approval
    })

    await test.step('a repeated, unlisted, own or other-hash approval does not count', async () => {
      await press(page, 'Add an approval')
      await chooseFile(page, 'Or choose its file', `\uFEFF${given.replaceAll('\n', '\r\n')}`)
      await expect(field(page, pasted)).not.toBeEmpty()
      await submit(page, {}, 'Add')
      await expectDone(page, '1 to go')
      await press(page, 'Add an approval')
      for (const [text, cause] of [
        [given, 'has signed already'],
        [await outsider.sign({ hash }), 'not by one of the approvers'],
        [await mnemonicToAccount(anvilPhrase).sign({ hash }), 'the account itself'],
        [await second.sign({ hash: hashOfProposal({ ...proposal, max_fee: '1' }) }), 'for another request'],
      ]) {
        await submit(page, { [pasted]: text }, 'Add')
        await expectAlert(page, cause)
      }
      await checkScreen(page, 'approvers-add')
    })

    await test.step('crossing 7: half collected, it survives a restart and still cannot be signed', async () => {
      await wallet.restart()
      await expect(wallet.openProposal(hash)).rejects.toThrow('still waiting for approvers')
      page = await openSettings(wallet.context, '#approvers')
      await expect(page.getByRole('heading', { name: 'Waiting for 1 more approver' })).toBeVisible()
      await checkScreen(page, 'approvers-waiting')
    })

    await test.step('five hours and 300 blocks later, cast signs the same file, and the owner approves', async () => {
      await chain.rpc('anvil_mine', [toHex(300), toHex(60)])
      await moveClock(wallet, 5 * 3600)
      await wallet.lock().then(wallet.unlock)
      writeFileSync(info.outputPath('request.json'), request)
      const key = ['--mnemonic', theirPhrase, '--mnemonic-index', '1']
      const printed = execFileSync(foundryBinary('cast'), [
        'wallet',
        'sign',
        ...key,
        '--data',
        '--from-file',
        info.outputPath('request.json'),
      ])
      await press(page, 'Add an approval')
      await submit(page, { [pasted]: String(printed) }, 'Add')
      await expectDone(page, 'That is enough')
      await press(page, 'Review')
      const review = await wallet.nextReview()
      expect(valuesOf(review.card, 'Approved by')).toEqual(
        [first, second].map(({ address }) => expect.stringContaining(address)),
      )
      await review.approve()
      await proposing(await openDapp({ origin: dapp.origin })).becomes(proposal, { state: 'reconciled' })
    })

    await test.step('both journals verify, and a missing approval shows', async () => {
      const journal = await wallet.journal()
      expect(countersign(['verify', '-'], journal).stdout).toContain("Approvers' signatures checked: 2")
      expect(countersign(['verify', '-'], await colleague.journal()).status).toBe(0)
      const halved = entriesOf(journal).map((each) =>
        each.approvals ? { ...each, approvals: [each.approvals[0], each.approvals[0]] } : each,
      )
      expect(countersign(['verify', '-'], await resigned(halved)).stderr).toContain('without the approvers')
    })
  },
)

withTeam(
  'what the wallet binds waits with no window, and so does loosening the rule @slow',
  async ({ wallet, colleague, dapp, chain, owner }) => {
    const [account] = chain.accounts
    const above = [{ chain_id: chain.id, asset: 'native', amount: String(ether(1)) }]
    const rule = { addresses: [first.address], threshold: 1 }
    await wallet.setPolicy({ version: 1, sites: { approvers: rule } })
    const page = await openSettings(wallet.context, '#approvers')
    const inbox = () => callOwner(wallet, 'inbox.list')

    async function collect(screen) {
      const { card, approval } = await cosign(colleague, await requestOf(page), screen)
      await press(page, 'Add an approval')
      await submit(page, { [pasted]: approval }, 'Add')
      await expectDone(page, 'That is enough')
      return card
    }

    await test.step('a message', async () => {
      const signature = dapp.request('personal_sign', ['We agree to the terms', account])
      await expect.poll(inbox).toHaveLength(1)
      expect(wallet.context.pages().filter((each) => each.url().includes('review.html'))).toEqual([])
      expect(shown(await collect('approvers-cosign-message'), 'Message')).toBe('We agree to the terms')
      await press(page, 'Review')
      await (await wallet.nextReview()).approve()
      expect(
        await verifyMessage({ address: account, message: 'We agree to the terms', signature: await signature }),
      ).toBe(true)
    })

    await test.step('an exemption for small amounts needs the approver, whatever the password', async () => {
      const looser = { version: 1, sites: { approvers: { ...rule, above } } }
      await expect(wallet.setPolicy(looser)).rejects.toMatchObject({ data: { rule: 'approvers' } })
      await goTo(page, 'Policy')
      await press(page, 'Exempt small amounts: Second approvers')
      await page.getByRole('dialog').getByRole('radio').first().check()
      await submit(page, {}, 'Next')
      await submit(page, { 'Exempt up to': '1' }, 'Done')
      await press(page, 'Review and save')
      await checkScreen(page, 'approvers-loosen')
      await submit(page, {}, 'Ask the approvers')
      const card = await collect('approvers-cosign-policy')
      expect(shown(card, 'Sites and you: Second approvers, for ETH on Anvil')).toContain('Above 1 ETH')
      await press(page, 'Apply')
      await submit(page, { 'Your password': wallet.password }, 'Save policy')
      await expectDone(page, 'The policy was saved')
      expect((await owner('policy.get')).policy).toEqual(looser)
    })

    await test.step('a small payment goes at once, and a large one waits', async () => {
      const small = dapp.send(chain.pay({ amount: ether(0.5) }))
      await (await wallet.nextReview()).approve()
      await chain.receipt(await small)
      const large = dapp.send(chain.pay({ amount: ether(2) }))
      await expect.poll(inbox).toHaveLength(1)
      const [{ id, hash }] = await inbox()
      const popup = await wallet.context.newPage()
      await popup.setViewportSize({ width: 380, height: 600 })
      await popup.goto(`chrome-extension://${wallet.extensionId}/popup.html#inbox`)
      await expect(popup.getByRole('button', { name: 'Collect approvals' })).toBeVisible()
      await checkScreen(popup, 'approvers-inbox')
      await owner('approvers.add', { id, text: await first.sign({ hash }) })
      await wallet.stopWorker()
      await wallet.openProposal(hash)
      await (await wallet.nextReview()).approve()
      expect((await chain.receipt(await large)).status).toBe('success')
      expect(countersign(['verify', '-'], await wallet.journal())).toMatchObject({ status: 0 })
    })
  },
)
