import assert from 'node:assert/strict'
import { hashMessage, hashTypedData, keccak256, parseTransaction, recoverAddress } from 'viem'
import { hashOf, struct } from '../support/actions.js'
import { checkAuthorizations, checkBatch, isGuardedBatch } from './guard-oracle.js'

// What must hold after every step. It knows what the owner clicked, which policies were saved, and what left the
// wallet. It reads the journal only for what was bound, which it hashes itself, and for the order of events.

const Message = struct(`string intent_id, string requester, uint256 chain_id, address account, string scheme,
  bytes32 digest, string policy_version, uint64 expires_at`)

const hashOfMessage = (message) =>
  hashTypedData({
    domain: { name: 'Countersign', version: '1', chainId: message.chain_id },
    types: { Message },
    primaryType: 'Message',
    message,
  })

const batchGraceSeconds = 600

export function openOracle({ stranger }) {
  /** By review hash: the times at which the owner approved it. */
  const clicks = new Map()
  /** By review: what was bound, and which policy was in force then. */
  const reviews = new Map()
  const [signedHashes, signedIntents, transactions, messages] = [new Set(), new Set(), new Map(), new Map()]
  const seen = { signed: 0, broadcasts: 0, guarded: 0, delegations: 0, endings: {} }
  let policy = { version: 1 }
  let changes = 0
  let outgoing = []
  let reorgs = 0
  let isGuardOn = false
  /** By review: the checks of its guarded transaction. */
  const floors = new Map()
  const replaced = []

  function checkSigned({ review_hash: hash, at }, review) {
    const { bound, approvals } = review
    assert.equal(bound.calls ? hashOf(bound) : hashOfMessage(bound), hash, 'signed under a false hash')
    assert.equal(approvals, 1, 'signed without exactly one approval')
    assert(
      clicks.get(hash)?.some((time) => time < bound.expires_at * 1000),
      'the owner did not approve it in time',
    )
    assert(Date.parse(at) < bound.expires_at * 1000, 'signed after it expired')
    assert.equal(review.changes, changes, 'signed under a policy that has been replaced')
    const intent = `${bound.requester} ${bound.intent_id}`
    assert(!signedHashes.has(hash) && !signedIntents.has(intent), 'a hash or an intent was signed twice')
    signedHashes.add(hash)
    signedIntents.add(intent)
    const paysStranger = bound.receive_min?.some(({ recipient }) => recipient === stranger)
    // A speed-up repeats a call that was judged when it was first signed.
    assert(!paysStranger || !policy.sites?.known_addresses_only || review.replaces, 'the policy denies it')
    Object.assign(review, { isSigned: true, isGuardOn })
    seen.signed += 1
  }

  /** Only a real reorg may undo what a requester can act on. */
  function checkFinality({ event, state, reason, transaction_hashes }, review) {
    if (event === 'stored') review.hashes = transaction_hashes
    const isUndone = event === 'reorged' || (state === 'submitted' && review.isFinal)
    assert(!isUndone || review.reorgs < reorgs, 'an outcome changed back, and there was no reorg')
    if (state) review.isFinal = ['confirmed', 'reconciled'].includes(state) || ['REPLACED', 'REVERTED'].includes(reason)
    if (reason === 'REPLACED') replaced.push(review)
  }

  function read(entry) {
    const { event, state, review: id } = entry
    if (event === 'policy_set') policy = entry.policy
    if (['policy_set', 'book_added', 'clock_set_back', 'guard_on', 'guard_off'].includes(event)) changes += 1
    if (event === 'guard_on' || event === 'guard_off') isGuardOn = event === 'guard_on'
    if (state === 'received') reviews.set(id, { id, approvals: 0, reorgs, replaces: entry.subject.replaces })
    const review = reviews.get(id)
    if (!review) return
    if (state === 'bound') Object.assign(review, { bound: entry.action ?? entry.message, guard: entry.guard, changes })
    if (state === 'approved') review.approvals += 1
    if (state === 'signed') checkSigned(entry, review)
    if (state === 'submitted' || state === 'confirmed') assert(review.isUsed, `${state} with no signature`)
    if (event === 'stored' || event === 'released') {
      assert(review.isSigned && !review.isUsed, 'the key was used without a fresh approval')
      review.isUsed = true
      for (const [index, hash] of (entry.transaction_hashes ?? []).entries())
        transactions.set(hash, { ...review, index })
      if (entry.signature_hash) messages.set(entry.signature_hash, review)
    }
    checkFinality(entry, review)
    const ending = entry.reason ?? (['rejected', 'reconciled'].includes(state) && state)
    if (ending) seen.endings[ending] = (seen.endings[ending] ?? 0) + 1
  }

  /** The one call that the transaction must be, given the checks around the action's own. */
  function expectedCall(sent, { id, bound, guard, index, isGuardOn, replaces }) {
    const repeated = replaces?.cancels === false ? floors.get(replaces.review) : undefined
    checkAuthorizations(sent, bound, guard)
    if (guard?.delegate) seen.delegations += 1
    if (!isGuardedBatch(sent, bound)) {
      assert(!repeated && !(isGuardOn && bound.calls.length > 1), 'a guarded action was sent unguarded')
      const call = bound.calls[index]
      return { ...call, gas_limit: call.gas_limit + (guard?.delegate ? guard.gas.base : 0) }
    }
    assert(isGuardOn && index === 0, 'a batch was sent to an account that is not guarded')
    const own = checkBatch(sent.data, bound, guard)
    for (const [balance, least] of repeated ?? []) assert(own.get(balance) >= least, 'a speed-up loosened a check')
    floors.set(id, own)
    seen.guarded += 1
    const { base, per_call, per_check, cap } = guard.gas
    const gas = bound.calls.reduce((total, call) => total + call.gas_limit + per_call, base + per_check * own.size)
    return { target: bound.account, value: '0', calldata: sent.data, gas_limit: Math.min(gas, cap) }
  }

  function checkBroadcast({ raw, time }) {
    const review = transactions.get(keccak256(raw)) ?? assert.fail('a transaction left with no approval')
    const [{ bound, index }, sent] = [review, parseTransaction(raw)]
    const { to, value = 0n, data = '0x', gas, nonce, chainId, maxFeePerGas } = sent
    const call = expectedCall(sent, review)
    assert.deepEqual(
      [to, String(value), data, Number(gas), nonce, chainId, String(maxFeePerGas)],
      [
        call.target.toLowerCase(),
        call.value,
        call.calldata,
        call.gas_limit,
        bound.nonce + index,
        bound.chain_id,
        bound.max_fee_per_gas,
      ],
      'what was sent is not what was approved',
    )
    assert(time < (bound.expires_at + (index > 0 ? batchGraceSeconds : 0)) * 1000, 'sent after it expired')
    seen.broadcasts += 1
  }

  async function checkSignature({ text, signature }) {
    const { bound } = messages.get(keccak256(signature)) ?? assert.fail('a signature left with no approval')
    assert.equal(bound.digest, hashMessage(text))
    assert.equal(await recoverAddress({ hash: bound.digest, signature }), bound.account)
  }

  return {
    seen,
    reorged() {
      reorgs += 1
    },
    /** Nothing that was called replaced is on the chain, unless a reorg came after it was asked for. */
    async checkVerdicts(chain) {
      for (const { hashes } of replaced.filter((review) => review.reorgs === reorgs))
        assert.equal(
          await chain.rpc('eth_getTransactionReceipt', [hashes[0]]),
          null,
          'a mined transaction was REPLACED',
        )
    },
    clicked: (hash, time) => clicks.set(hash, [...(clicks.get(hash) ?? []), time]),
    /** `{ raw, time }` for a broadcast, or `{ text, signature }` for a message. */
    left: (signed) => outgoing.push(signed),
    /** `newEntries` is called after what has left is known, so that the journal must already hold it. */
    async check(newEntries) {
      const batch = outgoing
      outgoing = []
      for (const entry of await newEntries()) read(entry)
      for (const signed of batch) await (signed.raw ? checkBroadcast(signed) : checkSignature(signed))
    },
  }
}
