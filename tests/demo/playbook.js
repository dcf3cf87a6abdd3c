import { mkdirSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect as quickExpect } from 'countersign/testing'
import { partiesOf } from './backstage.js'
import { hasBridge } from './stage.js'

const expect = quickExpect.configure({ timeout: 30_000 })

function printCard({ kind, title, reason, reviewHash, warnings, changes, rows }) {
  const line = (label, text) => console.log(`  | ${label.padEnd(24)} ${text}`)
  console.log(`  | ${title} (${reason ?? kind})`)
  for (const warning of warnings) line('Warning', warning)
  for (const { label, before, after } of changes) line(`Changed: ${label}`, `${before || 'none'} -> ${after || 'none'}`)
  for (const { label, value } of rows) line(label, value.length > 160 ? `${value.slice(0, 160)}…` : value)
  if (reviewHash) line('Review hash', reviewHash)
  console.log()
}

const blocked = (outcome) => ({
  outcome,
  async owner({ read }) {
    const refusal = await read('refusal')
    expect(refusal.card.reason).toBe(outcome)
    await refusal.reject()
  },
})

/** For each scene of the page: what the owner does, and how it must end. */
function partsOf(chain, wallet) {
  const { alice, stranger } = partiesOf(chain)
  return {
    swap: { outcome: 'MINED', transactions: 2, owner: async ({ read }) => (await read('action')).approve() },
    'old-quote': { outcome: 'EXPIRED' },
    'changed-byte': blocked('HASH_MISMATCH'),
    revision: {
      outcome: 'REJECTED',
      async owner({ read }) {
        await (await read('action')).reject()
        const revised = await read('action')
        const change = { before: expect.stringContaining(alice), after: expect.stringContaining(stranger) }
        expect(revised.card.changes).toContainEqual(expect.objectContaining(change))
        await revised.reject()
      },
    },
    'other-chain': blocked('CHAIN_MISMATCH'),
    'broken-policy': blocked('POLICY_UNAVAILABLE'),
    'lying-rpc': blocked('PROVIDER_CONFLICT'),
    restart: {
      outcome: 'HASH_MISMATCH',
      async owner({ read, output }) {
        const review = await read('action')
        await expect(output).toContainText('Now approve')
        await review.approve()
        await blocked('HASH_MISMATCH').owner({ read })
      },
    },
    'hidden-payee': {
      outcome: 'REJECTED',
      async owner({ read }) {
        const review = await read('action')
        expect(JSON.stringify(review.card)).toContain(stranger)
        expect(JSON.stringify(review.card.rows)).not.toContain('Alice')
        await review.reject()
      },
    },
    'false-claim': blocked('CLAIM_MISMATCH'),
    'agent-swap': {
      outcome: 'MINED',
      transactions: 2,
      async owner({ read, output }) {
        const pairing = await read('pair')
        await expect(output).toContainText(`Code: ${pairing.card.rows[0].value}`)
        await pairing.approve()
        const inbox = () => wallet.context.pages().find((page) => page.url().endsWith('#inbox'))
        await expect.poll(() => inbox() !== undefined).toBe(true)
        await inbox().getByRole('button', { name: 'Review', exact: true }).click()
        await (await read('action')).approve()
      },
    },
    'agent-poisoned': blocked('POLICY_DENIED'),
    'cheating-shop': {
      outcome: 'REVERTED',
      transactions: 2,
      async owner({ read, output }) {
        await expect(output).toContainText('Now approve')
        await (await read('action')).approve()
        await expect(output).toContainText('The guard stopped it: more than 100 USDC')
      },
    },
  }
}

/** Clicks each button of the page, plays the owner, and throws unless every scene ends as it must. */
export async function playAll({ wallet, page, chain, otherChain }, outputDir) {
  mkdirSync(outputDir, { recursive: true })
  for (const file of readdirSync(outputDir)) if (/^\d\d-[\w-]+\.png$/.test(file)) rmSync(join(outputDir, file))
  let shots = 0
  function capture(target, name, options) {
    const path = join(outputDir, `${String(++shots).padStart(2, '0')}-${name}.png`)
    return target.screenshot({ path, animations: 'disabled', ...options })
  }
  const countSent = async () => (await chain.sent()).length + (await otherChain.sent()).length
  const all = Object.entries(partsOf(chain, wallet))
  await expect(page.locator('article')).toHaveCount(all.length)
  const parts = all.filter(([id]) => hasBridge || !id.startsWith('agent-'))

  for (const [id, { outcome, transactions = 0, owner }] of parts) {
    const scene = page.locator(`#${id}`)
    const output = scene.locator('output')
    async function read(kind) {
      const review = await wallet.nextReview({ kind })
      printCard(review.card)
      await capture(review.page, id)
      return review
    }

    console.log(`\n${await scene.locator('h3').textContent()}\n${await scene.locator('p').textContent()}\n`)
    const sentBefore = await countSent()
    await scene.getByRole('button').click()
    await owner?.({ read, output })
    await expect(output).toHaveAttribute('data-outcome')
    console.log(`  Outcome: ${await output.textContent()}`)
    expect(await output.getAttribute('data-outcome')).toBe(outcome)
    expect((await countSent()) - sentBefore, 'transactions sent').toBe(transactions)
    console.log(`  Transactions sent: ${transactions}`)
  }

  await page.setViewportSize({ width: 1200, height: 800 })
  await capture(page, 'page', { fullPage: true })
  console.log(`\nAll ${parts.length} scenes ended as they must. Screenshots are in ${outputDir}`)
}
