// node tests/released/write-archived.js. Keeps a database of today's format, with packs, a long list and an archive.

import { writeFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { compacted, day, noDutyLeft, removeArchived, savedArchive } from '../support/ageing.js'
import { startChain } from '../support/chain.js'
import { hostedWallet } from '../support/hosted.js'
import { dump, toText, viewsOf } from './support.js'

const chain = await startChain()
const wallet = await hostedWallet(chain)
const { dapp, owner } = wallet
const [account, payee] = chain.accounts

const bound = await dapp.request('countersign_prepare', [{ calls: [{ target: payee, value: '1' }], intent_id: 'rent' }])
dapp.request('countersign_submit', [bound])
await wallet.approve(await wallet.nextCard())
await wallet.until(async () => (await dapp.status(bound.review_hash)).state === 'reconciled')
wallet.machine.offsetMs += 31 * day * 1000
await wallet.unlock()
await noDutyLeft(wallet)
const archive = await savedArchive(wallet)
await removeArchived(wallet, archive)

await chain.publicClient.request({ method: 'evm_increaseTime', params: [31 * day] })
await chain.publicClient.request({ method: 'evm_mine' })
const types = { Long: [{ name: 'values', type: 'uint8[]' }] }
for (const answer of [wallet.approve, ({ id }) => owner('queue.reject', { id })]) {
  const message = { values: Array.from({ length: 200 }, (_, at) => at) }
  const outcome = dapp.request('eth_signTypedData_v4', [account, { types, primaryType: 'Long', domain: {}, message }])
  await answer(await wallet.nextCard())
  await Promise.allSettled([outcome])
}
await compacted(wallet)

const kept = {
  writtenAt: Date.now() + wallet.machine.offsetMs,
  reviewHash: bound.review_hash,
  archive,
  journal: await wallet.journal(),
  payments: (await owner('payments.export')).rows,
  views: await viewsOf(wallet),
  database: await dump(wallet.machine.database),
}
wallet.close()
await chain.stop()
writeFileSync(new URL(`archived/format-${kept.database.version}.json.gz`, import.meta.url), gzipSync(toText(kept)), {
  flag: 'wx',
})
