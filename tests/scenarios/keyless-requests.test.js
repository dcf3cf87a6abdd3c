import { InMemoryTransport } from '@modelcontextprotocol/client'
import { toHex } from 'viem'
import { mnemonicToAccount } from 'viem/accounts'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { createServer } from '../../lib/cli/mcp/server.ts'
import { hashCredential } from '../../lib/core/action/agent.ts'
import { createClient, openBuilder } from '../../lib/sdk/index.ts'
import { ether } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { countersign } from '../support/command.js'
import { deliver, nextOnDevice, signOn, softDevice } from '../support/device.js'
import { hostedWallet, password, phrase } from '../support/hosted.js'
import { entriesOf, resigned } from '../support/journal.js'
import { connectMcp } from '../support/mcp.js'

// What agents, sites, approvers and the journal's verifier make of devices' accounts and watched accounts.

const [ledger, qr] = [softDevice(), softDevice({ index: 1, kind: 'qr' })]
const [ann, bob, watched] = [3, 4, 5].map((addressIndex) => mnemonicToAccount(phrase, { addressIndex }))

let chain
beforeAll(async () => {
  chain = await startChain()
  for (const { address } of [ledger, qr]) await chain.send(chain.pay({ to: address, amount: ether(100) }))
})
afterAll(() => chain.stop())

const eventually = (look) => expect.poll(look, { timeout: 20_000 })
const payFrom = ({ address }) => ({ ...chain.pay(), from: address })

async function start() {
  const wallet = await hostedWallet(chain)
  onTestFinished(wallet.close)
  await wallet.owner('accounts.addDevice', { accounts: [ledger.account, qr.account] })
  await wallet.owner('accounts.watch', { text: watched.address, name: 'Whale' })
  const accounts = [ledger, qr, watched].map(({ address }) => address)
  await wallet.owner('sites.connect', { origin: wallet.dapp.origin, accounts })
  return wallet
}

const waitingIn = (wallet) => wallet.until(async () => (await wallet.owner('inbox.list')).at(-1))

async function openAndApprove(wallet) {
  await wallet.owner('inbox.open', { ids: [(await waitingIn(wallet)).id] })
  await wallet.approve(await wallet.nextCard())
}

describe('an agent', () => {
  const credential = `0x${'11'.repeat(32)}`

  /** Plays the native host: each request is a connection of its own. */
  function providerOf({ machine: { nativePort } }) {
    const replies = new Map()
    nativePort.postMessage = ({ client, text }) => replies.get(client)?.(JSON.parse(text))
    async function request(asked) {
      const client = replies.size + 2
      const key = String(client).padStart(32, '0')
      const line = { version: 1, key, type: 'request', agent: 'bot', credential, json: JSON.stringify(asked) }
      const reply = new Promise((resolve) => replies.set(client, resolve))
      nativePort.onMessage.fire({ type: 'text', client, text: `${JSON.stringify(line)}\n` })
      const { result, error } = await reply
      if (error) throw Object.assign(new Error(error.message), error)
      return result
    }
    return { request }
  }

  async function startAgent() {
    const wallet = await start()
    await wallet.owner('book.add', { entries: [{ chain_id: chain.id, address: ann.address, name: 'Ann' }] })
    wallet.sayOnBridge({ type: 'pair', agent: 'bot', credential_hash: hashCredential(credential) })
    await wallet.owner('prompt.accept', { id: (await wallet.until(() => wallet.owner('queue.view'))).id })
    const access = { accounts: [ledger.address, watched.address], chainIds: [chain.id], protocols: [] }
    await wallet.owner('agents.change', { name: 'bot', ...access })
    const [provider, [ours, theirs]] = [providerOf(wallet), InMemoryTransport.createLinkedPair()]
    await createServer(provider, '0').connect(theirs)
    const { call } = await connectMcp(ours)
    const pay = (fields) =>
      call('propose_transfer', { intent_id: 'rent', token: 'native', to: 'Ann', amount: '1', ...fields })
    const statusOf = ({ proposal_hash }, timeout_seconds = 0) =>
      call('wait_for_status', { proposal_hash, timeout_seconds })
    return { wallet, client: createClient(provider), call, pay, statusOf }
  }

  test("follows a proposal of a device's account from the inbox to the chain, and can cancel one on the device", async () => {
    const { wallet, call, pay, statusOf } = await startAgent()
    const balance = () => chain.publicClient.getBalance({ address: ann.address })
    const before = await balance()

    const cancelled = await pay({ intent_id: 'mistake' })
    await openAndApprove(wallet)
    const late = await nextOnDevice(wallet)
    expect(await call('cancel_proposal', { proposal_hash: cancelled.proposal_hash })).toMatchObject({
      state: 'expired',
      reason: 'CANCELLED',
    })
    await expect(deliver(wallet, late, await ledger.sign(late.step))).rejects.toThrow('no longer waits')

    const proposed = await pay()
    await openAndApprove(wallet)
    await nextOnDevice(wallet)
    expect(await statusOf(proposed)).toMatchObject({
      state: 'approved',
      transaction_hashes: [],
      next_step: expect.stringContaining('it is not signed yet'),
    })
    await signOn(wallet, ledger)
    await eventually(() => statusOf(proposed)).toMatchObject({ state: 'reconciled' })
    expect(await balance()).toBe(before + ether(1))
    expect(countersign(['verify', '-'], await wallet.journal())).toMatchObject({ status: 0 })
  }, 90_000)

  test('is told that nothing can be signed for a watched account, and cannot pay it', async () => {
    const { wallet, client, call, pay, statusOf } = await startAgent()
    const context = await call('get_context')
    expect(context).toMatchObject({
      watch_only_accounts: [watched.address],
      watch_only_note: expect.stringContaining('Nothing can be signed'),
    })
    expect(context.directory.filter(({ kind }) => kind === 'account')).toMatchObject([{ address: ledger.address }])
    expect(context.directory.map(({ address }) => address)).not.toContain(watched.address)
    const { directory } = await openBuilder(client, { account: watched.address })
    expect(directory.filter(({ address }) => address === watched.address)).toMatchObject([{ kind: 'watched' }])

    for (const to of ['Whale', watched.address])
      expect(await pay({ to })).toMatchObject({ refused: { reason: 'UNKNOWN_ADDRESS' } })
    await expect(
      client.request('eth_sendTransaction', [{ ...payFrom(ledger), to: watched.address }]),
    ).rejects.toMatchObject({ reason: 'POLICY_DENIED', rule: 'known_addresses_only' })

    const inspected = await pay({ account: watched.address })
    const next_step = expect.stringContaining('nothing can be signed')
    expect(inspected).toMatchObject({ state: 'queued', next_step })
    expect(await statusOf(inspected, 45)).toMatchObject({ state: 'queued', watch_only: true, next_step })
    await expect(openAndApprove(wallet)).rejects.toThrow('watch-only')
  })
})

test('a site is offered no atomic batch for a QR or watched account, and is not told which is watched', async () => {
  const wallet = await start()
  const { dapp } = wallet
  const chainId = toHex(chain.id)
  await wallet.put('records', { version: 1, guarded: [{ chainId: chain.id, account: watched.address }] }, 'guards')
  for (const { address: from } of [qr, watched]) {
    expect(await dapp.request('wallet_getCapabilities', [from])).toEqual({
      [chainId]: { atomic: { status: 'unsupported' } },
    })
    const batch = { version: '2.0.0', chainId, from, atomicRequired: true, calls: [{ to: ann.address, value: '0x1' }] }
    await expect(dapp.request('wallet_sendCalls', [batch])).rejects.toMatchObject({ code: 5760 })
  }
  await wallet.put('records', { version: 1, guarded: [] }, 'guards')
  const bound = await dapp.prepare(payFrom(watched), { account: watched.address })
  dapp.submit(bound)
  await wallet.nextCard()
  const told = [
    await dapp.request('countersign_getContext', [{ account: watched.address }]),
    await dapp.status(bound.review_hash),
  ]
  expect(told).toMatchObject([{ account: watched.address }, { state: 'in_review' }])
  expect(JSON.stringify(told)).not.toContain('watch')
})

describe('second approvers', () => {
  const policyOf = (signers, threshold) => ({
    version: 1,
    sites: { approvers: { addresses: signers.map(({ address }) => address), threshold } },
  })

  /** `approver` signs on `device` what waits in `wallet`, and sends the approval back. */
  async function cosign(wallet, approver, device) {
    const { id } = await waitingIn(wallet)
    const { text } = await wallet.owner('approvers.request', { id })
    const { id: review } = await approver.owner('approvers.cosign', { text, account: device.address })
    await approver.approve(await approver.nextCard())
    expect(await signOn(approver, device)).toMatchObject([{ step: { kind: 'typedData' } }])
    const given = (await approver.owner('approvers.given')).find((each) => each.id === review)
    return { id, ...(await wallet.owner('approvers.add', { id, text: given.text })) }
  }

  test("a device approves another wallet's payment, which waits for that before its own device gets it", async () => {
    const [wallet, approver] = [await start(), await start()]
    await wallet.owner('policy.set', { policy: policyOf([qr], 1) }, password)
    const hash = wallet.dapp.send(payFrom(ledger))
    const { id } = await waitingIn(wallet)
    await expect(wallet.owner('inbox.open', { ids: [id] })).rejects.toThrow('still waiting for approvers')
    const { text } = await wallet.owner('approvers.request', { id })
    await expect(approver.owner('approvers.cosign', { text, account: watched.address })).rejects.toThrow('watch-only')

    expect(await cosign(wallet, approver, qr)).toMatchObject({ added: 1, missing: 0 })
    await openAndApprove(wallet)
    await signOn(wallet, ledger)
    expect(await chain.receipt(await hash)).toMatchObject({ status: 'success', from: ledger.address.toLowerCase() })
    for (const each of [wallet, approver])
      expect(countersign(['verify', '-'], await each.journal())).toMatchObject({ status: 0 })
  }, 90_000)

  test('a device approves a change of policy, and watching an approver changes no quorum', async () => {
    const [wallet, approver] = [await hostedWallet(chain), await start()]
    onTestFinished(wallet.close)
    const policy = policyOf([ledger, ann, bob], 1)
    await wallet.owner('policy.set', { policy }, password)
    await wallet.owner('accounts.watch', { text: ledger.address })
    await wallet.owner('accounts.select', { address: ledger.address })
    expect((await wallet.owner('policy.preview', { policy })).warnings.join()).not.toContain(ledger.address)

    await wallet.owner('approvers.askToLoosen', { policy: { version: 1 } })
    expect(await waitingIn(wallet)).toMatchObject({ account: chain.accounts[0], quorum: { missing: 1 } })
    const { id, missing } = await cosign(wallet, approver, ledger)
    expect(missing).toBe(0)
    await wallet.owner('approvers.loosen', { id }, password)
    expect(await wallet.owner('policy.get')).toEqual({ policy: { version: 1 } })
    expect(countersign(['verify', '-'], await wallet.journal())).toMatchObject({ status: 0 })
  }, 90_000)
})

test('verify accepts a repeated handover, and none that is out of place', async () => {
  const wallet = await start()
  const hash = wallet.dapp.send(payFrom(qr))
  await wallet.approve(await wallet.nextCard())
  await signOn(wallet, qr)
  await hash
  const entries = entriesOf(await wallet.journal())
  const at = entries.findIndex(({ event }) => event === 'handed_over')
  const handover = entries[at]
  expect(handover).toMatchObject({ signer: 'qr', path: qr.account.signer.path })
  const verify = async (changed) => countersign(['verify', '-'], await resigned(changed))
  expect(await verify(entries.toSpliced(at, 0, handover))).toMatchObject({ status: 0 })

  const faults = [
    [entries.toSpliced(at - 1, 0, handover), 'its review is in the state "in_review"'],
    [entries.toSpliced(at + 2, 0, handover), 'its review is in the state "signed"'],
    [entries.with(at, { ...handover, review: undefined }), 'belongs to no review'],
    [entries.with(at, { ...handover, signer: 'watch' }), 'signer'],
  ]
  for (const [changed, cause] of faults) {
    const { status, stdout, stderr } = await verify(changed)
    expect([status, stdout + stderr]).toEqual([1, expect.stringContaining(cause)])
  }
}, 90_000)
