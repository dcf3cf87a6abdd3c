import type { Hex } from 'viem'
import type { Review } from './review.ts'
import type { Upgrade } from './schema.ts'
import { addSignedRequests } from './signed-requests.ts'

function createStores({ db: database }: Upgrade): void {
  // Written here, so that a policy that is missing later reads as damaged and never as the default.
  void database.createObjectStore('records').put({ version: 1, document: { version: 1 } }, 'policy')
  const policies = database.createObjectStore('policies', { keyPath: 'number' })
  void policies.put({ version: 1, number: 1, savedAt: Date.now(), document: { version: 1 } })
  database.createObjectStore('book', { keyPath: ['chain_id', 'address'] })
  database.createObjectStore('sites', { keyPath: 'origin' })
  database.createObjectStore('agents', { keyPath: 'name' })
  database.createObjectStore('familiar', { keyPath: 'address' })
  database.createObjectStore('grants', { keyPath: ['chainId', 'account', 'asset', 'spender'] })
  database.createObjectStore('deployments', { keyPath: ['chainId', 'address'] })
  database.createObjectStore('lessons', { keyPath: 'id' }).createIndex('key', 'keys', { multiEntry: true })
  database.createObjectStore('spending', { keyPath: 'review' }).createIndex('requester', ['requester', 'at'])
  database.createObjectStore('journal', { keyPath: 'seq' }).createIndex('review', 'review')
  database.createObjectStore('topics', { keyPath: 'seq' }).createIndex('review', 'review')
  database.createObjectStore('tallies', { keyPath: 'requester' })
  database.createObjectStore('checkpointKey')
  const proposals = database.createObjectStore('proposals', { keyPath: 'id' })
  proposals.createIndex('due', 'due')
  proposals.createIndex('hash', ['requester', 'hash'])
  database.createObjectStore('enclosures', { keyPath: 'id' })
  const reviews = database.createObjectStore('reviews', { keyPath: 'id' })
  reviews.createIndex('duty', 'duty')
  reviews.createIndex('request', 'requests', { multiEntry: true })
  reviews.createIndex('intent', ['requester', 'intentId'])
  reviews.createIndex('hash', ['requester', 'hash'])
  reviews.createIndex('shown', ['requester', 'subject.kind', 'shownAt'])
  reviews.createIndex('signed', ['account', 'signedAt'])
}

/** Version 1 kept each message's signature in its review, in the clear. */
async function eraseMessageSignatures(upgrade: Upgrade): Promise<void> {
  for await (const cursor of upgrade.objectStore('reviews')) {
    const { signature, ...review }: Review & { signature?: Hex } = cursor.value
    if (signature) await cursor.update(review)
  }
}

/** The reviews of version 2 stay as they are, and compaction.ts shrinks them afterwards, a few at a time. */
function addPacksAndArchives({ db: database }: Upgrade): void {
  database.createObjectStore('packs', { keyPath: 'seq' }).createIndex('review', 'review')
  database.createObjectStore('archives', { keyPath: 'through' })
  const archived = database.createObjectStore('archivedReviews', { keyPath: 'id' })
  archived.createIndex('intent', ['requester', 'intentId'])
  archived.createIndex('hash', ['requester', 'hash'])
  archived.createIndex('proposal', ['requester', 'proposalHash'])
}

async function addRequestStores(upgrade: Upgrade): Promise<void> {
  const requests = upgrade.db.createObjectStore('payeeRequests', { keyPath: 'id' })
  requests.createIndex('requester', 'requester')
  requests.createIndex('state', 'state')
  await addSignedRequests(upgrade)
}

/** Migration n takes the database from version n to n + 1. Released ones never change. */
export const migrations = [createStores, eraseMessageSignatures, addPacksAndArchives, addRequestStores]
