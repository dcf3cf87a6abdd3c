import { readdirSync, readFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { recoverMessageAddress } from 'viem'
import { mnemonicToAccount } from 'viem/accounts'
import { describe, expect, onTestFinished, test } from 'vitest'
import { executionIn } from '../../lib/storage/review.ts'
import { ether } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { countersign } from '../support/command.js'
import { signOn, softDevice } from '../support/device.js'
import { newProfile, password, phrase } from '../support/hosted.js'
import { softPasskey } from '../support/soft-passkey.js'
import { fromText, load, viewsOf } from './support.js'

const releases = readdirSync(new URL('.', import.meta.url)).filter((file) => file.endsWith('.json.gz'))

test('there is a kept profile', () => expect(releases).not.toEqual([]))

/** A sample holds what its release showed of it, under the names that the owner's messages had in that release. */
function inTodaysNames({ 'lessons.list': taught, topics, ...views }) {
  if (!taught) return { ...views, topics }
  const { lessons: decoders, sourcify } = taught
  return { ...views, 'decoders.list': { decoders, sourcify }, topics: { groups: topics.topics } }
}

describe.each(releases)('what %s holds', (file) => {
  const kept = fromText(gunzipSync(readFileSync(new URL(file, import.meta.url))))
  kept.views = inTodaysNames(kept.views)
  const passkey = softPasskey('Key', kept.authenticator)

  /** On the day that it was written, so that what waited in it still does. */
  function open(database) {
    const wallet = newProfile({ database, offsetMs: kept.writtenAt - Date.now() })
    onTestFinished(wallet.close)
    return wallet
  }

  /** The node that the sample was written with is gone. */
  async function giveChain(wallet) {
    const chain = await startChain()
    onTestFinished(chain.stop)
    await passkey.confirm(wallet, 'chains.replace', { chains: [{ id: chain.id, name: 'Anvil', rpcUrls: [chain.url] }] })
    return chain
  }

  test('the profile opens whole, and its half-approved payment can be finished with its passkey', async () => {
    const wallet = open(await load(kept.database))
    await wallet.owner('vault.unlock', { password })
    expect(await viewsOf(wallet)).toMatchObject(kept.views)
    expect(await passkey.confirm(wallet, 'passkeys.listUnconfirmed')).toEqual([])

    const chain = await giveChain(wallet)
    const [{ id, hash }] = kept.views['inbox.list']
    await wallet.owner('approvers.add', {
      id,
      text: await mnemonicToAccount(phrase, { addressIndex: 4 }).sign({ hash }),
    })
    await wallet.owner('inbox.open', { ids: [id] })
    const card = await wallet.nextCard()
    await wallet.approve(card, [passkey.answer(card.reviewHash)])
    await expect
      .poll(() => chain.publicClient.getBalance({ address: chain.accounts[1] }), { timeout: 20_000 })
      .toBe(ether(10_002))

    const journal = await wallet.journal()
    expect(journal.startsWith(kept.journal.replace(/[^\n]*\n$/, ''))).toBe(true)
    expect(countersign(['verify', '-'], journal)).toMatchObject({ status: 0 })
  })

  test.runIf(kept.guarded)(
    'its guard is on, in the profile and from its backup, and its guarded batch is listed',
    async () => {
      const [wallet, restored] = [open(await load(kept.database)), open()]
      await wallet.owner('vault.unlock', { password })
      await restored.owner('backup.restore', { file: kept.backup, password })
      for (const each of [wallet, restored])
        expect(await each.owner('guard.setting', kept.guarded)).toEqual({ isOn: true })
      const { items } = await wallet.owner('activity.list', { account: kept.guarded.account })
      const reviews = (await wallet.all('reviews')).filter(
        ({ id, subject }) => subject.guard && items.some((item) => item.id === id),
      )
      expect(reviews.map((review) => executionIn(review).kind).sort()).toEqual(['delegation', 'guarded'])
    },
  )

  test.runIf(kept.onDevice)("its device's payment is listed, and its devices sign without pairing again", async () => {
    const { origin, account, transaction } = kept.onDevice
    const wallet = open(await load(kept.database))
    await wallet.owner('vault.unlock', { password })
    const { accounts } = await wallet.owner('accounts.list')
    expect(accounts.map(({ signer }) => signer.kind)).toEqual(['phrase', 'key', 'ledger', 'qr', 'watch'])
    expect(JSON.stringify(await wallet.owner('activity.list', { account }))).toContain(transaction)

    await giveChain(wallet)
    for (const device of [softDevice(), softDevice({ index: 1, kind: 'qr' })]) {
      const signature = wallet.site(origin).request('personal_sign', ['Again', device.address])
      await wallet.approve(await wallet.nextCard())
      expect(await signOn(wallet, device)).toMatchObject([{ device: device.account.signer }])
      expect(await recoverMessageAddress({ message: 'Again', signature: await signature })).toBe(device.address)
    }
  })

  test.runIf(kept.nft)(
    'its added NFT and its choices about balances are in the profile, and in its backup',
    async () => {
      const [wallet, restored] = [open(await load(kept.database)), open()]
      await wallet.owner('vault.unlock', { password })
      await restored.owner('backup.restore', { file: kept.backup, password })
      for (const each of [wallet, restored]) {
        await each.owner('nfts.choose', { ...kept.nft, asset: kept.nft.asset.replace(/1$/, '2') })
        expect((await each.all('records', 'nfts'))[0].choices).toEqual([kept.nft, expect.anything()])
        expect(await each.owner('overview.settings')).toEqual(kept.views['overview.settings'])
      }
    },
  )

  test('its payments are exported, and a repeat of one is flagged', async () => {
    const wallet = open(await load(kept.database))
    await wallet.owner('vault.unlock', { password })
    const { rows } = await wallet.owner('payments.export')
    expect(rows).toEqual(kept.payments ?? expect.arrayContaining([expect.objectContaining({ status: 'mined' })]))
    if (!kept.onDevice) return
    const { origin, account } = kept.onDevice
    const chain = await giveChain(wallet)
    await chain.send({ ...chain.pay({ to: account }), from: chain.deployer })
    wallet.site(origin).send({ ...chain.pay({ amount: 1000n }), from: account })
    expect(JSON.stringify((await wallet.nextCard()).warnings)).toContain('Possible duplicate')
  })

  test('its backup restores, its request is read, and its journal verifies', async () => {
    const wallet = open()
    await wallet.owner('backup.restore', { file: kept.backup, password })
    const views = await viewsOf(wallet)
    for (const type of 'accounts.list passkeys.list chains.list book.list sites.list decoders.list policy.get settings.get'.split(
      ' ',
    )) {
      expect(views[type], type).toMatchObject(kept.views[type])
    }
    expect(views['lookUps.get']).toMatchObject(kept.views['lookUps.get'] ?? {})
    const [{ address }, other] = views['accounts.list'].accounts
    expect(await passkey.confirm(wallet, 'accounts.reveal', { address, what: 'phrase' }, password)).toMatchObject({
      phrase,
    })
    expect(await wallet.owner('approvers.cosign', { text: kept.request, account: other.address })).toHaveProperty('id')
    expect(countersign(['verify', '-'], kept.journal)).toMatchObject({ status: 0 })
  })
})
