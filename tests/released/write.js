// node tests/released/write.js. Keeps what this version stores, for every later one to open. Run it once for a release
// that changes a format, and never replace a file that was released.

import { writeFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { toHex } from 'viem'
import { mnemonicToAccount } from 'viem/accounts'
import { createClient, openBuilder } from '../../dist/node/sdk/index.js'
import { deployGuard } from '../../dist/node/testing/guard.js'
import manifest from '../../package.json' with { type: 'json' }
import { ether } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { signOn, softDevice } from '../support/device.js'
import { hostedWallet, password, phrase } from '../support/hosted.js'
import { connectAgent } from '../support/hosted-agent.js'
import { newCredential, softPasskey } from '../support/soft-passkey.js'
import { startSourcify } from '../support/sourcify.js'
import { guestbookEntry } from '../support/typed-messages.js'
import { dump, toText, viewsOf } from './support.js'

const chain = await startChain()
await deployGuard(chain.url)
const wallet = await hostedWallet(chain)
const { owner, dapp } = wallet
const [account, payee, , first, second] = chain.accounts

async function carryOutNext(device) {
  const card = await wallet.nextCard()
  await wallet.approve(card)
  if (device) await signOn(wallet, device)
  await wallet.until(async () => (await wallet.all('reviews', card.id))[0].state === 'reconciled')
}

const { address: imported } = await owner('accounts.import', { secret: { kind: 'key', key: `0x${'42'.repeat(32)}` } })
await owner('tokens.add', { chainId: chain.id, address: chain.addresses.dai })
const art = await chain.deploy('Artworks', [account])
await owner('nfts.add', { chainId: chain.id, account, contract: art.address, id: '1' })
await owner('prices.set', { isOn: false })
await owner('overview.setAllChains', { isOn: false })
await owner('book.add', { entries: [{ chain_id: chain.id, address: payee, name: 'Zoë' }] })
const orchard = await chain.deploy('Orchard')
const tipper = await chain.deploy('Tipper')
const contracts = [{ chainId: chain.id, address: tipper.address }]
await owner('decoders.add', {
  decoders: [{ kind: 'abi', name: 'Tipper', contracts, functions: tipper.abi }],
  group: '',
})
const sourcify = await startSourcify({ [orchard.address]: { name: 'Orchard', abi: orchard.abi } })
await owner('decoders.setSourcify', { url: sourcify.url })
await owner('lookUps.set', { isAllowed: true })

const agentRequest = await connectAgent(wallet)
const client = createClient({ request: ({ method, params }) => agentRequest(method, params) })
const asked = ['Acme', 'Bolt'].map((name, at) => ({ name, address: chain.accounts[6 + at], note: 'From its invoice' }))
for (const each of asked) await client.requestPayee(each)
const [{ id: acme }] = await owner('payees.list')
await owner('payees.accept', { id: acme, chainId: chain.id, address: asked[0].address, name: 'Acme' }, password)
const invoices = [1, 2].map((at) => ({ type: 'transfer', token: 'USDC', to: 'Acme', amount: at, reference: `A-${at}` }))
await client.propose(await (await openBuilder(client)).buildProposal(invoices, { intent_id: 'invoices' }))
await owner('inbox.open', { ids: [(await owner('inbox.list'))[0].id] })
await carryOutNext()
await owner('agents.pause', { name: 'buyer' })

const plant = chain.call(orchard.address, orchard.abi, 'plantSaplingsFor', [account, 3])
for (const transaction of [chain.approve(), await chain.swap(), plant, { from: account, data: '0x60016000f3' }]) {
  dapp.send(transaction)
  await carryOutNext()
}
await Promise.allSettled([dapp.request('eth_sign', [account, '0x00'])])

await chain.send({ ...chain.pay({ to: imported }), from: chain.deployer })
await owner('guard.turnOn', { chainId: chain.id, account: imported })
await carryOutNext()
const shop = wallet.site('https://shop.example')
await owner('sites.connect', { origin: shop.origin, accounts: [imported] })
const calls = [payee, account].map((to) => ({ to, value: toHex(1000) }))
shop.request('wallet_sendCalls', [{ version: '2.0.0', chainId: toHex(chain.id), calls }])
await carryOutNext()

const [ledger, qr] = [softDevice(), softDevice({ index: 1, kind: 'qr' })]
await owner('accounts.addDevice', { accounts: [ledger.account, qr.account] })
await owner('accounts.watch', { text: chain.accounts[5], name: 'Whale' })
await chain.send({ ...chain.pay({ to: ledger.address }), from: chain.deployer })
const market = wallet.site('https://market.example')
await owner('sites.connect', { origin: market.origin, accounts: [ledger.address, qr.address, chain.accounts[5]] })
const paidOnDevice = market.send({ ...chain.pay({ amount: 1000n }), from: ledger.address })
await carryOutNext(ledger)
const declinedOnDevice = market.request('personal_sign', ['Hello', qr.address])
const declined = await wallet.nextCard()
await wallet.approve(declined)
await owner('queue.reject', { id: declined.id })
await Promise.allSettled([declinedOnDevice])

const entry = dapp.request('eth_signTypedData_v4', [account, guestbookEntry()])
await Promise.allSettled([entry])
const { unread } = await wallet.until(async () =>
  (await owner('refusals.list', { requester: dapp.origin })).find(({ unread }) => unread?.site),
)
const trusted = { kind: 'type', name: 'Entry', encodedType: unread.encodedType, contracts: [], site: unread.site }
await owner('decoders.trust', { decoder: trusted }, password)

const above = [{ chain_id: chain.id, asset: 'native', amount: String(ether(1)) }]
const limits = [{ chain_id: chain.id, asset: 'native', per_day: String(ether(10)) }]
const policy = {
  version: 1,
  sites: { approvers: { addresses: [first, second], threshold: 2, above } },
  agents: { limits },
  requesters: { 'https://strict.example': { allow_unverified_readings: false } },
}
await owner('policy.set', { policy }, password)
const authenticator = newCredential()
const passkey = softPasskey('Key', authenticator)
await passkey.enrol(wallet)
dapp.request('personal_sign', ['Hello', account])
const card = await wallet.nextCard()
await wallet.approve(card, [passkey.answer(card.reviewHash)])
dapp.send(chain.pay({ amount: ether(2) }))
const { id, hash } = await wallet.until(async () => (await owner('inbox.list'))[0])
await owner('approvers.add', { id, text: await mnemonicToAccount(phrase, { addressIndex: 3 }).sign({ hash }) })

const request = (await owner('approvers.request', { id })).text
await owner('approvers.cosign', { text: request, account: imported })
await wallet.approve(await wallet.nextCard())

const kept = {
  writtenAt: Date.now(),
  authenticator,
  request,
  guarded: { chainId: chain.id, account: imported },
  nft: { chainId: chain.id, account, asset: `erc721:${art.address.toLowerCase()}/1`, choice: 'added' },
  onDevice: { origin: market.origin, account: ledger.address, transaction: await paidOnDevice },
  backup: (await passkey.confirm(wallet, 'backup.create', {}, password)).file,
  journal: await wallet.journal(),
  payments: (await owner('payments.export')).rows,
  views: await viewsOf(wallet),
  database: await dump(wallet.machine.database),
}
wallet.close()
await Promise.all([chain.stop(), sourcify.stop()])
writeFileSync(new URL(`${manifest.version}.json.gz`, import.meta.url), gzipSync(toText(kept)), { flag: 'wx' })
