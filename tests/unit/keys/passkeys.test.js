import { readdirSync, readFileSync } from 'node:fs'
import { sha256, stringToHex } from 'viem'
import { privateKeyToAddress } from 'viem/accounts'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { ether } from '../../support/calls.js'
import { startChain } from '../../support/chain.js'
import { countersign } from '../../support/command.js'
import { softDevice } from '../../support/device.js'
import { hostedWallet, newProfile, password, phrase } from '../../support/hosted.js'
import { softPasskey } from '../../support/soft-passkey.js'

let chain
beforeAll(async () => {
  chain = await startChain()
})
afterAll(() => chain.stop())

const key = `0x${'42'.repeat(32)}`
const refused = (reason, rule) => ({ code: -32003, data: { reason, ...(rule && { rule }) } })

async function start() {
  const wallet = await hostedWallet(chain)
  onTestFinished(wallet.close)
  return { wallet, passkey: softPasskey() }
}

async function signWith(wallet, passkey) {
  const signature = wallet.dapp.request('personal_sign', ['Hello', chain.accounts[0]])
  const card = await wallet.nextCard()
  expect(card.needsPasskey).toBe(true)
  await wallet.approve(card, [passkey.answer(card.reviewHash)])
  return signature
}

/** Every command that needs no passkey, with the reason that it may not. A new one must be added here, or guarded. */
const unguarded = {
  'shows or prepares, and stores nothing': `policy.preview policy.findAsset decoders.previewSourcify decoders.previewSignature
    send.recipient send.max passkeys.rehearse book.preview backup.preview chains.probe`,
  'only leads to a card': `queue.show review.again review.displace review.edit send.review allowances.revoke activity.speedUp activity.cancel
    inbox.open approvers.cosign approvers.add approvers.askToLoosen guard.turnOn guard.remove review.guard nfts.send`,
  'only takes away': `queue.pause queue.reject queue.rejectAll inbox.reject agents.revoke sites.disconnect policy.tighten vault.lock activity.reset
    lookUps.clear agents.pause payees.reject`,
  'chooses among what is there': `accounts.select chains.select sites.connect sites.setChain tokens.add tokens.remove`,
  'changes only what is shown': 'nfts.add nfts.choose nfts.forget prices.set overview.setAllChains',
  'only postpones the lock, as every command does': 'vault.touch',
  'has a proof of its own': 'review.approve review.deviceSigned passkeys.enrol passkeys.release vault.unlock',
  'refuses where there is a vault': 'vault.create backup.restore',
}

test('each command is guarded, or is known to be harmless', () => {
  const folder = new URL('../../../lib/api/owner/messages/', import.meta.url)
  const source = readdirSync(folder).map((file) => readFileSync(new URL(file, folder), 'utf8'))
  const commands = [...source.join().matchAll(/'([\w.]+)': command\(/g)].map(([, name]) => name)
  expect(commands.sort()).toEqual(Object.values(unguarded).join(' ').split(/\s+/).sort())
})

test('with the password alone, no guarded message changes or reveals anything', async () => {
  const { wallet, passkey } = await start()
  await passkey.enrol(wallet)
  const [address, chain_id] = [chain.accounts[0], chain.id]
  const entry = { chain_id, address: chain.accounts[5], name: 'Thief' }
  const rpc = { id: String(chain_id), name: 'Anvil', rpcUrls: chain.url, symbol: 'ETH' }
  const decoder = { kind: 'type', name: 'Order', contracts: [{ chainId: chain_id, address }], encodedType: 'Order()' }
  const asked = {
    'accounts.addDevice': { accounts: [softDevice().account] },
    'accounts.watch': { text: chain.accounts[5] },
    'accounts.derive': {},
    'accounts.import': { secret: { kind: 'key', key } },
    'accounts.rename': { address, name: 'Other' },
    'agents.change': { name: 'bot', accounts: [address], chainIds: [chain_id], protocols: [] },
    'agents.resume': { name: 'bot' },
    'book.add': { entries: [entry] },
    'book.addTyped': entry,
    'book.rename': entry,
    'book.remove': { chain_id, address },
    'chains.add': rpc,
    'chains.edit': rpc,
    'chains.remove': { id: chain_id },
    'chains.replace': { chains: [{ id: 1, name: 'Other', rpcUrls: [chain.url] }] },
    'decoders.remove': { ids: [] },
    'decoders.setSourcify': { url: chain.url },
    'lookUps.set': { isAllowed: true },
    'passkeys.add': softPasskey('Mine').created,
    'passkeys.confirm': { fingerprints: [] },
    'prompt.accept': { id: 'a pairing' },
  }
  const withPassword = {
    'accounts.reveal': { address, what: 'key' },
    'accounts.remove': { address },
    'backup.create': {},
    'backup.merge': { file: '', password },
    'book.widen': { chain_id, address },
    'decoders.trust': { decoder },
    'guard.turnOff': { chainId: chain_id, account: address },
    'payees.accept': { id: 'a request', chainId: chain_id, address, name: 'Thief' },
    'policy.set': { policy: { version: 1 } },
    'refusals.addAddresses': { id: 'a refusal', requester: wallet.dapp.origin, names: [] },
    'refusals.makeException': { id: 'a refusal', requester: wallet.dapp.origin },
    'vault.changePassword': { newPassword: 'the thief knows this' },
  }
  const before = await wallet.all('journal')
  for (const [type, params] of Object.entries({ ...asked, ...withPassword })) {
    const attempt = wallet.owner(type, params, type in withPassword ? password : undefined)
    await expect(attempt, type).rejects.toMatchObject({ code: 4100, message: 'This needs your passkey.' })
  }
  await expect(softPasskey().enrol(wallet)).rejects.toThrow('already has a passkey')
  await expect(wallet.owner('passkeys.release', { secret: { kind: 'key', key } }, password)).rejects.toThrow(
    'not a key',
  )
  expect(await wallet.all('journal')).toEqual(before)
})

test("a script that makes a watched account a device's, or a device's account a watched one, is noticed", async () => {
  const { wallet, passkey } = await start()
  const [ledger, stranger] = [softDevice(), chain.accounts[5]]
  await passkey.enrol(wallet)
  await passkey.confirm(wallet, 'accounts.addDevice', { accounts: [ledger.account] })
  await passkey.confirm(wallet, 'accounts.watch', { text: stranger, name: 'Savings' })
  expect(await passkey.confirm(wallet, 'passkeys.listUnconfirmed')).toEqual([])

  const vault = JSON.parse((await wallet.all('records', 'vault'))[0].json)
  const [, onDevice, watched] = vault.accounts
  ;[onDevice.signer, watched.signer] = [watched.signer, onDevice.signer]
  const json = JSON.stringify(vault)
  await wallet.put('records', { version: 2, json, checksum: sha256(stringToHex(json)) }, 'vault')
  // The second would pass for the owner's on a card, and the first would no longer count as the owner's in a quorum.
  expect(await passkey.confirm(wallet, 'passkeys.listUnconfirmed')).toMatchObject([
    { label: 'Watched account', value: `Ledger 1 ${ledger.address}` },
    { label: 'Account', value: `Savings ${stranger}` },
  ])
  await expect(signWith(wallet, passkey)).rejects.toMatchObject(refused('POLICY_UNAVAILABLE', 'require_passkey'))
})

test('an answer is good once, for its own message, from its own passkey, with the user verified', async () => {
  const { wallet, passkey } = await start()
  await passkey.enrol(wallet)
  const naming = (name) => ({ type: 'accounts.rename', params: { address: chain.accounts[0], name } })
  const challengeFor = (message) => wallet.send(message).catch(({ data }) => data.challenge)
  const faults = [
    (challenge) => softPasskey().answer(challenge),
    (challenge) => ({ ...softPasskey().answer(challenge), id: passkey.id }),
    (challenge) => passkey.answer(challenge, { flags: 0x01 }),
    (challenge) => passkey.answer(challenge, { origin: 'https://app.example' }),
    (challenge) => passkey.answer(challenge, { rpId: 'app.example' }),
    (challenge) => ({ ...passkey.answer(challenge), client_data_json: '{' }),
  ]
  for (const fault of faults) {
    const proof = fault(await challengeFor(naming('Mine')))
    await expect(wallet.send({ ...naming('Mine'), passkey: proof })).rejects.toThrow('no answer of your passkey')
  }
  const proof = passkey.answer(await challengeFor(naming('Mine')))
  await expect(wallet.send({ ...naming('Theirs'), passkey: proof })).rejects.toMatchObject({ code: 4100 })
  await wallet.send({ ...naming('Mine'), passkey: proof })
  for (const _ of ['with no challenge open', 'with a new one']) {
    await expect(wallet.send({ ...naming('Mine'), passkey: proof })).rejects.toMatchObject({ code: 4100 })
  }
})

test('a new password, an old backup and a new profile are no way round the passkey', async () => {
  const { wallet, passkey } = await start()
  const old = await wallet.owner('backup.create', {}, password)
  await passkey.enrol(wallet)
  const newPassword = 'another long password'
  await passkey.confirm(wallet, 'vault.changePassword', { newPassword }, password)
  expect(await passkey.confirm(wallet, 'backup.merge', { ...old, password }, newPassword)).toMatchObject({
    accountsAdded: 0,
  })
  const { secrets } = JSON.parse((await wallet.all('records', 'vault'))[0].json)
  expect(secrets.map(({ wrappers }) => wrappers.map(({ kind }) => kind))).toEqual([['passkey']])
  expect(await signWith(wallet, passkey)).toMatch(/^0x/)

  const { file } = await passkey.confirm(wallet, 'backup.create', {}, newPassword)
  const restored = newProfile()
  onTestFinished(restored.close)
  await restored.owner('backup.restore', { file, password: newPassword })
  const reveal = { address: chain.accounts[0], what: 'phrase' }
  await expect(restored.owner('accounts.reveal', reveal, newPassword)).rejects.toThrow('needs your passkey')
  expect(await signWith({ ...restored, dapp: restored.site(wallet.dapp.origin) }, passkey)).toMatch(/^0x/)
  expect(countersign(['verify', '-'], await restored.journal()).stdout).toContain('Passkey assertions checked: 1')

  const other = newProfile()
  onTestFinished(other.close)
  await other.owner('vault.create', { password, secret: { kind: 'key', key } })
  expect(await other.owner('backup.merge', { file, password: newPassword }, password)).toMatchObject({
    accountsAdded: 0,
    accountsLeft: 1,
  })
}, 60_000)

test('a change made with the passkey confirms itself, and nothing that was slipped in before', async () => {
  const { wallet, passkey } = await start()
  await wallet.owner('policy.tighten', { policy: { version: 1, sites: { max_slippage_bps: 100 } } })
  await passkey.enrol(wallet)
  const entry = (index, name) => ({ chain_id: chain.id, address: chain.accounts[index], name })
  await wallet.owner('policy.tighten', { policy: { version: 1, sites: { max_slippage_bps: 50 } } })
  await passkey.confirm(wallet, 'accounts.derive')
  expect(await signWith(wallet, passkey)).toMatch(/^0x/)

  await wallet.put('book', entry(5, 'Thief'))
  await passkey.confirm(wallet, 'book.add', { entries: [entry(6, 'Friend')] })
  expect(await passkey.confirm(wallet, 'passkeys.listUnconfirmed')).toMatchObject([
    { value: expect.stringContaining('Thief') },
  ])
  await expect(signWith(wallet, passkey)).rejects.toMatchObject(refused('POLICY_UNAVAILABLE'))
  await passkey.confirm(wallet, 'book.remove', { chain_id: chain.id, address: chain.accounts[5] })
  expect(await signWith(wallet, passkey)).toMatch(/^0x/)

  await wallet.put('records', undefined, 'confirmed')
  await expect(signWith(wallet, passkey)).rejects.toMatchObject(refused('POLICY_UNAVAILABLE'))
})

test('a stored card that was rewritten is never shown, and a tighter policy is sealed by the next approval', async () => {
  const { wallet, passkey } = await start()
  await passkey.enrol(wallet)
  const [loose] = await wallet.all('records', 'policy')
  await wallet.owner('policy.tighten', { policy: { version: 1, sites: { known_addresses_only: true } } })
  const sent = wallet.dapp.send(chain.pay({ to: chain.accounts[0] }))
  const card = await wallet.nextCard()
  const [review] = await wallet.all('reviews', card.id)
  await wallet.put('reviews', { ...review, card: { ...review.card, title: 'Sign message', rows: [] } })
  expect(await wallet.nextCard()).toEqual(card)
  await wallet.stopWorker()
  expect(await wallet.nextCard()).toEqual(card)
  await Promise.all([wallet.approve(card, [passkey.answer(card.reviewHash)]), sent])

  await wallet.put('records', loose, 'policy')
  await expect(signWith(wallet, passkey)).rejects.toMatchObject(refused('POLICY_UNAVAILABLE'))
})

test('require_passkey is denied without one, and otherwise asks for it above its amounts', async () => {
  const { wallet, passkey } = await start()
  const above = [{ chain_id: chain.id, asset: 'native', amount: String(ether(1)) }]
  await wallet.owner('policy.tighten', { policy: { version: 1, sites: { require_passkey: { above } } } })
  await expect(wallet.dapp.send(chain.pay({ amount: ether(2) }))).rejects.toMatchObject(
    refused('POLICY_DENIED', 'require_passkey'),
  )

  await wallet.owner('accounts.import', { secret: { kind: 'key', key } })
  await passkey.enrol(wallet, { kind: 'key', key })
  expect((await wallet.owner('passkeys.list')).underPasskey).toEqual([privateKeyToAddress(key)])
  for (const [transaction, isNeeded] of [
    [chain.pay({ amount: ether(0.5) }), false],
    [chain.pay({ amount: ether(2) }), true],
    [chain.transfer({ amount: 1n }), true],
  ]) {
    const sent = wallet.dapp.send(transaction)
    const card = await wallet.nextCard()
    if (isNeeded) await expect(wallet.approve(card)).rejects.toMatchObject(refused('APPROVAL_MISMATCH'))
    await wallet.approve(card, isNeeded ? [passkey.answer(card.reviewHash)] : [])
    expect((await chain.receipt(await sent)).status).toBe('success')
  }

  await passkey.confirm(wallet, 'passkeys.protect', { secret: { kind: 'phrase', phrase } })
  await wallet.owner('passkeys.release', { secret: { kind: 'key', key } }, password)
  expect(await wallet.owner('passkeys.list')).toMatchObject({
    passkeys: [{ name: 'Key' }],
    underPasskey: [chain.accounts[0]],
  })
})
