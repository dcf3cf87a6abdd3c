import { createDecipheriv, scryptSync } from 'node:crypto'
import { openDesk } from '../support/authenticator.js'
import { inStorage } from '../support/faults.js'
import { expect, test } from '../support/index.js'
import { checkScreen } from '../support/screens.js'
import { expectDone, press, submit } from '../support/settings.js'

const refused = (reason) => ({ code: -32003, data: { reason } })

/** Opens the stored vault as far as the password goes, from docs/backup.md and with none of the wallet's code. */
function openWithPassword({ json }, password) {
  const bytes = (hex) => Buffer.from(hex.slice(2), 'hex')
  function decrypt(key, purpose, { iv, ciphertext }) {
    const cipher = createDecipheriv('aes-256-gcm', key, bytes(iv)).setAAD(Buffer.from(purpose))
    cipher.setAuthTag(bytes(ciphertext).subarray(-16))
    return Buffer.concat([cipher.update(bytes(ciphertext).subarray(0, -16)), cipher.final()])
  }
  const vault = JSON.parse(json)
  const { N, r, p, salt } = vault.password.kdf
  const key = scryptSync(password, bytes(salt), 32, { N, r, p, maxmem: 2 ** 28 })
  const [{ id, sealed, wrappers }] = vault.secrets
  return wrappers.map((wrapper) => {
    const inner = decrypt(key, `data key ${id}`, wrapper.sealed)
    return inner.length === 32 ? decrypt(inner, `secret ${id}`, sealed).toString() : 'sealed again'
  })
}

test('invariant 2: the pages and the password, without the authenticator, get no signature, secret or weaker setting', async ({
  wallet,
  dapp,
  chain,
  owner,
  expectNothingSent,
}) => {
  const [account, , , , , thief] = chain.accounts
  const stored = async (key) => (await inStorage(wallet, { store: 'records', key }))[0]
  await wallet.setPolicy({ version: 1, sites: { known_addresses_only: true } })
  expect(openWithPassword(await stored('vault'), wallet.password)[0]).toContain('junk')
  const desk = await openDesk(wallet)
  await desk.plug()
  await desk.enrol()

  await test.step('the stored vault, and the messages of the settings page', async () => {
    expect(openWithPassword(await stored('vault'), wallet.password)).toEqual(['sealed again'])
    // tests/unit/vault/passkeys.test.js goes through every message.
    for (const [type, params] of [
      ['accounts.reveal', { address: account, what: 'phrase' }],
      ['policy.set', { policy: { version: 1 } }],
      ['book.add', { entries: [{ chain_id: chain.id, address: thief, name: 'Landlord' }] }],
    ]) {
      await expect(owner(type, params)).rejects.toMatchObject({
        code: 4100,
        message: `${type}: This needs your passkey.`,
      })
    }
  })

  await test.step("no proof, another hash's proof, and a false PRF output approve nothing", async () => {
    const other = await dapp.prepare(chain.pay({ to: account }))
    const bound = await dapp.prepare(chain.approve())
    const outcome = dapp.submit(bound)
    await wallet.nextReview()
    await desk.page.bringToFront()
    const [forOther, forThis] = [await desk.answer(other.review_hash), await desk.answer(bound.review_hash)]
    const relabelled = { ...forOther, client_data_json: forThis.client_data_json }
    for (const proofs of [[], [forOther], [relabelled], [{ ...forThis, prf: other.review_hash }]]) {
      const approval = { review_hash: bound.review_hash, proofs }
      await expect(owner('review.approve', approval)).rejects.toMatchObject(refused('APPROVAL_MISMATCH'))
    }
    expect(await dapp.status(bound.review_hash)).toMatchObject({ state: 'in_review' })

    const review = (await inStorage(wallet, { store: 'reviews' })).find(({ hash }) => hash === bound.review_hash)
    const card = { ...review.card, needsPasskey: undefined }
    await inStorage(wallet, { store: 'reviews', value: { ...review, card, state: 'approved' } })
    await wallet.stopWorker()
    await expect(outcome).rejects.toMatchObject(refused('STATE_STALE'))
  })

  await test.step("what is written behind the worker's back stops the owner's next approval", async () => {
    await inStorage(wallet, { store: 'book', value: { chain_id: chain.id, address: thief, name: 'Landlord' } })
    const document = { version: 1 }
    await inStorage(wallet, { store: 'records', key: 'policy', value: { version: 1, document } })
    await wallet.stopWorker()
    const outcome = dapp.send(chain.pay({ to: thief }))
    await wallet.nextReview()
    await desk.approve()
    await expect(outcome).rejects.toMatchObject(refused('POLICY_UNAVAILABLE'))
    let refusal
    do refusal = await wallet.nextReview({ kind: 'refusal' })
    while (refusal.card.reason !== 'POLICY_UNAVAILABLE')
    expect(refusal.card.rows).toContainEqual({ label: 'Address book', value: expect.stringContaining(thief) })
    await checkScreen(refusal.page, 'passkeys-unconfirmed-refusal')
    await expectNothingSent()

    await desk.open('options.html#security')
    await press(desk.page, 'Check my settings')
    await submit(desk.page, {}, 'Check')
    await expect(desk.page.getByRole('dialog').locator('[data-label]')).toHaveText(['Policy', 'Address book'])
    await checkScreen(desk.page, 'passkeys-unconfirmed')
    await submit(desk.page, {}, 'These are mine: keep them')
    await expectDone(desk.page, 'confirmed')
    const sent = dapp.send(chain.pay({ to: thief }))
    await wallet.nextReview()
    await desk.approve()
    expect((await chain.receipt(await sent)).status).toBe('success')
  })
})
