import { parseSignature, serializeCompactSignature, signatureToCompactSignature, toHex } from 'viem'
import { mnemonicToAccount } from 'viem/accounts'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { createSafeguardVerifier } from '../../../lib/storage/journal/verify/safeguards.ts'
import { ether } from '../../support/calls.js'
import { startChain } from '../../support/chain.js'
import { countersign } from '../../support/command.js'
import { hostedWallet, newProfile, password, phrase } from '../../support/hosted.js'
import { hashOfProposal, lastingPart } from '../../support/proposals.js'

let chain
beforeAll(async () => {
  chain = await startChain()
})
afterAll(() => chain.stop())

const [me, , , ann, bob, cat] = [0, 1, 2, 3, 4, 5].map((addressIndex) => mnemonicToAccount(phrase, { addressIndex }))
const refused = (reason, rule) => ({ code: -32003, data: { reason, ...(rule && { rule }) } })
const policyOf = (signers, threshold, above) => ({
  version: 1,
  sites: { approvers: { addresses: signers.map(({ address }) => address), threshold, above } },
})

async function start(policy) {
  const wallet = await hostedWallet(chain)
  onTestFinished(wallet.close)
  if (policy) await wallet.owner('policy.set', { policy }, password)
  const waiting = () => wallet.until(async () => (await wallet.owner('inbox.list')).at(-1))
  const add = async ({ id, hash }, signer) => wallet.owner('approvers.add', { id, text: await signer.sign({ hash }) })
  async function propose(changes, transaction = chain.pay()) {
    const proposal = { ...lastingPart((await wallet.dapp.prepare(transaction)).action), ...changes }
    await wallet.dapp.request('countersign_propose', [{ proposal }])
    return { proposal, ...(await wallet.owner('inbox.list')).find(({ hash }) => hash === hashOfProposal(proposal)) }
  }
  const open = ({ id }) => wallet.owner('inbox.open', { ids: [id] })
  return { wallet, waiting, add, propose, open }
}

test('an approval counts for one set of terms, until their deadline', async () => {
  const { wallet, add, propose } = await start(policyOf([ann, bob], 2))
  const original = await propose({ intent_id: 'rent' })
  await add(original, ann)
  const revised = await propose({ intent_id: 'rent' }, chain.pay({ amount: ether(2) }))
  expect(revised.quorum.missing).toBe(2)
  await expect(add(original, bob)).rejects.toThrow('no longer waiting')
  await expect(add({ ...revised, hash: original.hash }, ann)).rejects.toThrow('for another request')
  await add(revised, ann)
  wallet.moveClock(3601)
  await expect(add(revised, bob)).rejects.toThrow('no longer waiting')
  await wallet.until(async () => (await wallet.dapp.status(revised.hash)).reason === 'EXPIRED')
})

test('a signature is read as wallets print it and as mail bends it, and counts once in any form', async () => {
  const { wallet, propose } = await start(policyOf([ann, bob, cat], 3))
  const { id, hash } = await propose()
  const [first, ...others] = await Promise.all([ann, bob, cat].map((signer) => signer.sign({ hash })))
  const add = (text) => wallet.owner('approvers.add', { id, text })
  await add(
    `Here it is:\n> ${first.slice(0, 70)}\n> ${first.slice(70)}\nDave\n\n${(await wallet.owner('approvers.request', { id })).text}`,
  )
  const { r, s, yParity } = parseSignature(first)
  const order = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n
  for (const form of [
    `"${first.toUpperCase()}"`,
    first.slice(2),
    `${first.slice(0, -2)}0${yParity}`,
    serializeCompactSignature(signatureToCompactSignature({ r, s, yParity })),
    `${r}${toHex(order - BigInt(s), { size: 32 }).slice(2)}${yParity ? '1b' : '1c'}`,
  ]) {
    await expect(add(form), form).rejects.toThrow('has signed already')
  }
  await expect(add(first.slice(0, -8))).rejects.toThrow('no signature in this')
  await expect(add(await me.sign({ hash }))).rejects.toThrow('the account itself')
  expect(await add(others.join(', '))).toEqual({ added: 2, missing: 0 })
})

test('stored approvals are verified again before signing, under the rule as it then is', async () => {
  const { wallet, add, propose, open } = await start(policyOf([ann, bob], 1))
  const item = await propose()
  await add(item, ann)
  await open(item)
  const card = await wallet.nextCard()
  const [filed] = await wallet.all('proposals', item.id)
  const approvals = [{ approver: ann.address, signature: await cat.sign({ hash: item.hash }) }]
  await wallet.put('proposals', { ...filed, approvals })
  await wallet.approve(card)
  expect(await wallet.dapp.status(item.hash)).toMatchObject({ state: 'awaiting_approvers' })
  expect(await wallet.dapp.status(card.reviewHash)).toMatchObject({ state: 'blocked', reason: 'POLICY_DENIED' })

  const next = await propose()
  await add(next, ann)
  await wallet.owner('policy.set', { policy: policyOf([bob], 1) }, password)
  await expect(open(next)).rejects.toThrow('still waiting for approvers')
  expect(await chain.sent()).toEqual([])
})

test('a request that the wallet bound ends as its proposal does, and a message that is asked again keeps its approvals', async () => {
  const { wallet, waiting, add, open } = await start(policyOf([ann], 1))
  const sent = wallet.dapp.send(chain.pay())
  await wallet.owner('inbox.reject', { id: (await waiting()).id })
  await expect(sent).rejects.toMatchObject({ code: 4001 })
  expect(wallet.machine.windowsOpened).toBe(0)

  const ask = () => wallet.dapp.request('personal_sign', ['Hello', me.address])
  const first = ask()
  const item = await waiting()
  await add(item, ann)
  const second = ask()
  await wallet.until(async () => (await wallet.all('reviews')).filter(({ deferredTo }) => deferredTo === item.id)[1])
  await open(item)
  await wallet.approve(await wallet.nextCard())
  expect(await Promise.all([first, second])).toEqual(Array(2).fill(await me.signMessage({ message: 'Hello' })))
  expect(countersign(['verify', '-'], await wallet.journal()).stdout).toContain("Approvers' signatures checked: 1")
})

test('above exempts small amounts and a usual fee, and nothing whose effect is unknown', async () => {
  const above = [{ chain_id: chain.id, asset: `erc20:${chain.addresses.usdc.toLowerCase()}`, amount: '100' }]
  const { wallet, propose } = await start(policyOf([ann], 1, above))
  expect((await propose({}, chain.transfer({ amount: 100n }))).quorum).toBeUndefined()
  for (const transaction of [
    chain.transfer({ amount: 101n }),
    chain.approve({ amount: 101n }),
    chain.pay({ amount: 1n }),
  ]) {
    expect((await propose({}, transaction)).quorum.missing).toBe(1)
  }
  const tip = toHex(10n ** 13n)
  wallet.dapp.send({ ...chain.transfer({ amount: 1n }), maxFeePerGas: tip, maxPriorityFeePerGas: tip })
  await wallet.until(async () => (await wallet.owner('inbox.list'))[4]?.quorum)
  const note = { types: { Note: [{ name: 'text', type: 'string' }] }, primaryType: 'Note', message: { text: 'Hi' } }
  await expect(wallet.dapp.request('eth_signTypedData_v4', [me.address, note])).rejects.toMatchObject(
    refused('POLICY_DENIED', 'allow_undescribed_typed_data'),
  )
  expect(countersign(['verify', '-'], await wallet.journal())).toMatchObject({ status: 0 })
})

test('approvals outlast a short balance, and pay once even in a restored profile', async () => {
  const { wallet, add, propose, open } = await start(policyOf([ann], 1))
  const item = await propose({}, chain.pay({ amount: ether(5) }))
  await add(item, ann)
  const setBalance = (amount) =>
    chain.rpc('anvil_setBalance', [me.address, toHex(ether(amount))]).then(() => chain.mine())
  await setBalance(1)
  await open(item)
  await wallet.until(async () => (await wallet.owner('inbox.list'))[0].setback)
  await setBalance(10_000)
  await open(item)
  await wallet.approve(await wallet.nextCard())
  await wallet.until(async () => (await wallet.dapp.status(item.hash)).state === 'reconciled')
  expect(countersign(['verify', '-'], await wallet.journal())).toMatchObject({ status: 0 })

  const restored = newProfile()
  onTestFinished(restored.close)
  await restored.owner('backup.restore', { ...(await wallet.owner('backup.create', {}, password)), password })
  await restored.site(wallet.dapp.origin).request('countersign_propose', [{ proposal: item.proposal }])
  const [{ id }] = await restored.owner('inbox.list')
  await restored.owner('approvers.add', { id, text: await ann.sign({ hash: item.hash }) })
  await restored.owner('inbox.open', { ids: [id] })
  expect(await restored.until(async () => (await restored.owner('inbox.list'))[0].setback)).toContain('used already')
})

test('a rule that the account could meet only by itself denies', async () => {
  const { wallet } = await start(policyOf([me, ann], 2))
  await expect(wallet.dapp.send(chain.pay())).rejects.toMatchObject(refused('POLICY_DENIED', 'approvers'))
})

test('the password, an exception, a backup, damage and a removed account are no way round the quorum', async () => {
  const { wallet, waiting, add } = await start()
  const backup = { ...(await wallet.owner('backup.create', {}, password)), password }
  const strict = policyOf([ann, bob], 1)
  await wallet.owner('accounts.derive', { index: 3 })
  await expect(wallet.owner('policy.tighten', { policy: strict })).rejects.toThrow('needs your password')
  await wallet.owner('policy.set', { policy: strict }, password)
  const expectKept = async () => expect((await wallet.owner('policy.get')).policy).toEqual(strict)
  const set = (policy) => wallet.owner('policy.set', { policy }, password)

  await expect(set({ ...strict, requesters: { owner: { approvers: null } } })).rejects.toMatchObject(
    refused('POLICY_DENIED', 'approvers'),
  )
  expect(await wallet.owner('backup.merge', backup, password)).toMatchObject({ isPolicyKept: true })
  await expectKept()
  await wallet.put('records', 'damaged', 'policy')
  await expect(set({ version: 1 })).rejects.toMatchObject(refused('POLICY_DENIED', 'approvers'))
  await wallet.put('records', 'damaged', 'vault')
  await wallet.owner('backup.restore', backup)
  await expectKept()

  await wallet.owner('accounts.derive', { index: 3 })
  await wallet.owner('accounts.remove', { address: ann.address }, password)
  await wallet.owner('approvers.askToLoosen', { policy: { version: 1 } })
  const overtaken = await waiting()
  await wallet.owner('policy.tighten', { policy: { ...strict, agents: { max_slippage_bps: 1 } } })
  await expect(add(overtaken, bob)).rejects.toThrow('no longer waiting')

  await wallet.owner('approvers.askToLoosen', { policy: { version: 1 } })
  const change = await waiting()
  await expect(add(change, ann)).rejects.toThrow('cannot loosen its own rule')
  const loosen = () => wallet.owner('approvers.loosen', { id: change.id }, password)
  await expect(loosen()).rejects.toMatchObject(refused('POLICY_DENIED', 'approvers'))
  await add(change, bob)
  await loosen()
  expect((await wallet.owner('policy.get')).policy).toEqual({ version: 1 })
  expect(countersign(['verify', '-'], await wallet.journal())).toMatchObject({ status: 0 })
}, 60_000)

test("a key in the policy service's URL reaches neither approvers nor the journal", async () => {
  const key = '0f3a9c41d2e84b7f9a60c5d1e2f3a4b5'
  const service = { url: `https://${key}.rules.example:8443/v1/${key}?key=${key}` }
  const { wallet, waiting, add } = await start({ ...policyOf([bob], 1), service })
  await wallet.owner('approvers.askToLoosen', { policy: { version: 1, service } })
  const change = await waiting()
  const request = await wallet.owner('approvers.request', { id: change.id })
  await add(change, bob)
  await wallet.owner('approvers.loosen', { id: change.id }, password)
  expect((await wallet.owner('policy.get')).policy).toEqual({ version: 1, service })
  const journal = await wallet.journal()
  for (const shared of [request.text, journal]) {
    expect(shared).not.toContain(key)
    expect(shared).toContain('https://redacted.rules.example:8443')
  }
  expect(countersign(['verify', '-'], journal)).toMatchObject({ status: 0 })
})

test("a change that approvers signed in 0.1.0, with a key in the service's subdomain, still verifies", () => {
  const service = { url: 'https://0f3a9c41d2e84b7f9a60c5d1e2f3a4b5.rules.example' }
  const [before, after] = [
    { ...policyOf([bob], 1), service },
    { version: 1, service },
  ]
  function replay(agreed) {
    const verifier = createSafeguardVerifier()
    verifier.checkEntry({ policy: before })
    const texts = { before: JSON.stringify(before), after: JSON.stringify(agreed) }
    verifier.noteApplied({ ...texts, approvals: [{ approver: bob.address }] })
    verifier.checkEntry({ policy: after })
  }
  expect(() => replay(after)).not.toThrow()
  expect(() => replay({ version: 1 })).toThrow("without that rule's quorum")
})

test("an approver's wallet believes nothing of a request", async () => {
  const { wallet, waiting, propose } = await start(policyOf([ann], 1))
  const requestOf = async ({ id }) => JSON.parse((await wallet.owner('approvers.request', { id })).text)
  wallet.dapp.request('personal_sign', ['Pay 1', me.address])
  const message = await requestOf(await waiting())
  const payment = await requestOf(await propose())
  const { wallet: theirs } = await start()
  await theirs.owner('accounts.derive', { index: 3 })
  const cosign = (request, account = ann.address) =>
    theirs.owner('approvers.cosign', { text: typeof request === 'string' ? request : JSON.stringify(request), account })
  async function reasonFor(request) {
    const { id } = await cosign(request)
    return theirs.until(async () => (await theirs.all('reviews', id))[0].refusal?.reason)
  }
  const altered = (changes) => ({ ...payment, message: { ...payment.message, ...changes } })
  const [call] = payment.message.calls

  expect(await reasonFor(altered({ calls: [{ ...call, target: cat.address }] }))).toBe('CLAIM_MISMATCH')
  expect(await reasonFor(altered({ calls: [{ ...call, calldata: '0xdeadbeef' }] }))).toBe('OPAQUE_PAYLOAD')
  expect(await reasonFor(altered({ deadline: 1 }))).toBe('EXPIRED')
  expect(await reasonFor({ ...altered({ chain_id: 5 }), domain: { ...payment.domain, chainId: 5 } })).toBe(
    'CHAIN_MISMATCH',
  )
  const swapped = { ...message.countersign, payload: { scheme: 'eip191', bytes: toHex('Pay 2') } }
  expect(await reasonFor({ ...message, countersign: swapped })).toBe('HASH_MISMATCH')
  const mailed = `Hi {team},\n${JSON.stringify(payment, null, 2).replaceAll(': ', ':\u00a0')}\n:-}`
  await expect(cosign(mailed, me.address)).rejects.toThrow('its own approver')
  await expect(cosign(JSON.stringify(payment).slice(0, -40))).rejects.toThrow('cut short')
  await expect(theirs.dapp.request('eth_signTypedData_v4', [me.address, payment])).rejects.toMatchObject(
    refused('OPAQUE_PAYLOAD'),
  )
  await theirs.owner('policy.tighten', { policy: { version: 1, sites: { known_addresses_only: true } } })
  expect(await reasonFor(payment)).toBe('POLICY_DENIED')
  expect(await theirs.owner('approvers.given')).toEqual([])
})
