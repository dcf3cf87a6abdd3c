// node tests/released/write-reviews.js. Drives the built worker until one database has a review in each state, and
// keeps it for every later version to open. It knows the rows of version 0.1.0, so copy it into a checkout of that
// release to run it. Never replace a file that was released.

import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { IDBObjectStore, IDBRequest } from 'fake-indexeddb'
import { erc20Abi, stringify, toHex } from 'viem'
import { mnemonicToAccount } from 'viem/accounts'
import manifest from '../../package.json' with { type: 'json' }
import { secondsFromNow } from '../support/actions.js'
import { typedData } from '../support/approving.js'
import { ether, usdc } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { hostedWallet, password, phrase } from '../support/hosted.js'
import { lastingPart } from '../support/proposals.js'
import { recordChain } from './chain.js'
import { listJournal, showCard } from './sample.js'
import { dump, toText } from './support.js'

const chain = await startChain({ args: ['--accounts', 40] })
const wallet = await hostedWallet(chain)
const { owner } = wallet
const [, payee, , firstApprover] = chain.accounts
const token = chain.addresses.usdc

/** Each has a site and an account of its own, so that none waits for another. */
const names = `reconciled failed blocked rejected expired stale message permit confirmed batch submitted signed
  signed-unstored message-unstored approved message-in-review in-review allowed simulated bound received
  received-unbound proposal`.split(/\s+/)
const sites = {}
for (const [place, name] of names.entries()) {
  const { address: account } = await owner('accounts.derive', { index: 10 + place })
  const site = wallet.site(`https://${name}.example`)
  await owner('sites.connect', { origin: site.origin, accounts: [account] })
  await chain.send({ ...chain.call(token, chain.abis.token, 'mint', [account, usdc(100)]), from: chain.deployer })
  sites[name] = { ...site, account, transfer: { ...chain.transfer({ to: payee, amount: usdc(10) }), from: account } }
}
const { address: approver } = await owner('accounts.derive', { index: 4 })

const gates = []
const stopped = new WeakSet()
const { add, put } = IDBObjectStore.prototype
IDBObjectStore.prototype.put = function (row, key) {
  return stopped.has(this.transaction) ? new IDBRequest() : put.call(this, row, key)
}
IDBObjectStore.prototype.add = function (row, key) {
  const entry = this.name === 'journal' && JSON.parse(row.line)
  const gate = gates.find(({ origin, step }) => entry?.requester === origin && (entry.state ?? entry.event) === step)
  if (!gate) return add.call(this, row, key)
  gate.reach()
  if (gate.fails) throw new DOMException('The disk is full.', 'QuotaExceededError')
  stopped.add(this.transaction)
  queueMicrotask(() => this.transaction.abort())
  return new IDBRequest()
}

/**
 * The write that would journal this step of the site's review is rolled back and never answered, as if the worker had
 * stopped there. The tracker follows a whole chain at once and would stop for all, so its write `fails` instead.
 */
const stopBefore = ({ origin }, step, { fails = false } = {}) =>
  new Promise((reach) => gates.push({ origin, step, fails, reach }))

const reviewOf = async ({ origin }) => (await wallet.all('reviews')).find(({ requester }) => requester === origin)
const progressOf = ({ delivery }) => delivery?.transactions.map(({ progress }) => progress).join()

function reviewWhen(site, isSo = () => true) {
  return wallet.until(async () => {
    const review = await reviewOf(site)
    return review && isSo(review) && review
  })
}

const reaches = (site, wanted) => reviewWhen(site, ({ state }) => state === wanted)
const cardOf = async (site) => showCard(wallet, (await reviewWhen(site)).id)
const approve = async (site) => wallet.approve(await cardOf(site))
const sayHello = (site) => site.request('personal_sign', [toHex(`Hello from ${site.origin}`), site.account])

function send(site) {
  site.send(site.transfer)
  return site
}

async function submit(site) {
  site.submit(await site.prepare(site.transfer))
  return site
}

// A change of the address book ends every open card, so the one that must go stale comes first.
await cardOf(send(sites.stale))
await owner('book.add', { entries: [{ chain_id: chain.id, address: payee, name: 'Zoë' }] })
await reaches(sites.stale, 'expired')

// Reviews that have ended.
await approve(send(sites.reconciled))
await reaches(sites.reconciled, 'reconciled')

await chain.send({ ...chain.approve({ spender: chain.deployer }), from: sites.failed.account })
await chain.setAutomine(false)
await approve(send(sites.failed))
await reviewWhen(sites.failed, (review) => progressOf(review) === 'accepted')
const drain = chain.call(token, erc20Abi, 'transferFrom', [sites.failed.account, chain.deployer, usdc(100)])
const outbidding = { gas: toHex(1e5), maxFeePerGas: toHex(1e12), maxPriorityFeePerGas: toHex(1e12) }
await chain.rpc('eth_sendTransaction', [{ ...drain, ...outbidding, from: chain.deployer }])
await chain.mine()
await chain.setAutomine(true)
await reaches(sites.failed, 'failed')

const prepared = await sites.blocked.prepare(sites.blocked.transfer)
sites.blocked.submit({ ...prepared, action: { ...prepared.action, quote_id: 'changed' } })
await reaches(sites.blocked, 'blocked')

await owner('queue.reject', { id: (await cardOf(send(sites.rejected))).id })
await sites.expired.request('countersign_cancel', [(await cardOf(await submit(sites.expired))).reviewHash])

// Messages that are signed.
const greeting = sayHello(sites.message)
await approve(sites.message)

const permit = typedData(
  { name: 'USD Coin', version: '1', chainId: chain.id, verifyingContract: token },
  { Permit: 'address owner,address spender,uint256 value,uint256 nonce,uint256 deadline' },
  {
    ...{ owner: sites.permit.account, spender: chain.addresses.router },
    ...{ value: usdc(10), nonce: 0, deadline: secondsFromNow(3600) },
  },
)
const permitting = sites.permit.request('eth_signTypedData_v4', [sites.permit.account, stringify(permit)])
await approve(sites.permit)

// Another wallet wants two approvals of a payment, and this one gives the second.
const other = await hostedWallet(chain)
const approvers = { addresses: [firstApprover, approver], threshold: 2 }
await other.owner('policy.set', { policy: { version: 1, sites: { approvers } } }, password)
other.dapp.send(chain.pay({ amount: ether(2) }))
const payment = await other.until(async () => (await other.owner('inbox.list'))[0])
const firstApproval = await mnemonicToAccount(phrase, { addressIndex: 3 }).sign({ hash: payment.hash })
await other.owner('approvers.add', { id: payment.id, text: firstApproval })
const request = await other.owner('approvers.request', { id: payment.id })
sites.coapproval = { origin: 'owner', account: approver }
await owner('approvers.cosign', { text: request.text, account: approver })
await approve(sites.coapproval)
const [coapproval] = await owner('approvers.given')
await other.owner('approvers.add', { id: payment.id, text: coapproval.text })
assert.equal((await other.owner('inbox.list'))[0].quorum.missing, 0)
other.close()

// Transactions on their way. The batch's first call is in the last block, and its second is in the pool.
const isConfirmed = stopBefore(sites.confirmed, 'reconciled', { fails: true })
await approve(send(sites.confirmed))
await isConfirmed

await chain.setAutomine(false)
const { from, ...call } = sites.batch.transfer
const bundle = { version: '2.0.0', from, chainId: toHex(chain.id), atomicRequired: false, calls: [call, call, call] }
const batch = sites.batch.request('wallet_sendCalls', [bundle])
await approve(sites.batch)
await batch
await chain.mine()
await reviewWhen(sites.batch, (review) => progressOf(review) === 'mined,accepted,unsent')

await approve(send(sites.submitted))
await reviewWhen(sites.submitted, (review) => progressOf(review) === 'accepted')

const isStored = stopBefore(sites.signed, 'submitted', { fails: true })
await approve(await submit(sites.signed))
await isStored

// Reviews that were approved, and have no signature yet.
for (const [name, ask, step] of [
  ['signed-unstored', send, 'stored'],
  ['message-unstored', sayHello, 'released'],
  ['approved', send, 'signed'],
]) {
  ask(sites[name])
  await Promise.race([stopBefore(sites[name], step), approve(sites[name]).then(() => assert.fail(name))])
}

// Reviews that wait for the owner, or are being checked. The last card that was shown keeps the others behind it.
sayHello(sites['message-in-review'])
await cardOf(sites['message-in-review'])
await cardOf(send(sites['in-review']))
await reaches(await submit(sites.allowed), 'allowed')
await Promise.all([stopBefore(sites.simulated, 'allowed'), send(sites.simulated)])
await Promise.all([stopBefore(sites.bound, 'simulated'), submit(sites.bound)])
await Promise.all([stopBefore(sites.received, 'bound'), submit(sites.received)])
await Promise.all([stopBefore(sites['received-unbound'], 'bound'), send(sites['received-unbound'])])

const { proposal: proposer, ...reviewed } = sites
const proposal = lastingPart((await proposer.prepare(proposer.transfer)).action)
await proposer.request('countersign_propose', [{ proposal }])
const inbox = await owner('inbox.list')

const reviews = {}
for (const [name, site] of Object.entries(reviewed)) {
  const { id, requester, account, hash, state, delivery } = await reviewOf(site)
  reviews[name] = { id, requester, account, hash, state, transactions: delivery?.transactions.map(({ hash }) => hash) }
}

const kept = {
  reviews,
  token,
  batchId: (await batch).id,
  inbox,
  signatures: { message: await greeting, permit: await permitting, coapproval: JSON.parse(coapproval.text).signature },
  listed: await listJournal(wallet),
  journal: await wallet.journal(),
  writtenAt: Date.now(),
}
wallet.close()
Object.assign(kept, { database: await dump(wallet.machine.database), chain: await recordChain(chain) })
await chain.stop()
console.table(reviews, ['state'])
writeFileSync(new URL(`reviews/${manifest.version}.json.gz`, import.meta.url), gzipSync(toText(kept)), { flag: 'wx' })
