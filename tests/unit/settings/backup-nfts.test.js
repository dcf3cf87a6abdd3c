import { expect, test } from 'vitest'
import { newProfile, newWallet, password } from '../keys/support.js'

const contract = '0xBC4CA0EdA7647A8aB7C2061c2E118A18a936f13D'
const [art, spam] = [`erc721:${contract.toLowerCase()}`, `erc1155:0x${'ab'.repeat(20)}`]

const backupOf = async (wallet) => ({ ...(await wallet.sendAs(password, 'backup.create')), password })
const choicesOf = async (wallet) =>
  Object.fromEntries((await wallet.record('nfts')).choices.map(({ asset, choice }) => [asset, choice]))
const saved = { [`${art}/1`]: 'added', [`${art}/2`]: 'added', [spam]: 'hidden' }

async function backedUp() {
  const wallet = await newWallet()
  const [{ address: account }] = await wallet.accounts()
  const scope = { chainId: 1, account }
  const empty = await backupOf(wallet)
  for (const [asset, choice] of Object.entries(saved)) await wallet.send('nfts.choose', { ...scope, asset, choice })
  return { wallet, scope, empty, backup: await backupOf(wallet) }
}

test('a new profile gets what was added and hidden, and a merge fills in what a wallet lacks', async () => {
  const { wallet, backup, empty } = await backedUp()
  await wallet.sendAs(password, 'backup.merge', empty)
  expect(await choicesOf(wallet)).toEqual(saved)

  const restored = await newProfile()
  await restored.send('backup.restore', backup)
  expect(await restored.record('nfts')).toMatchObject({ version: 1 })
  expect(await choicesOf(restored)).toEqual(saved)

  const behind = await newProfile()
  await behind.send('backup.restore', empty)
  expect(await behind.record('nfts')).toBeUndefined()
  for (const _ of ['first', 'again']) await behind.sendAs(password, 'backup.merge', backup)
  expect((await behind.record('nfts')).choices).toHaveLength(3)
})

test('what was removed or hidden after a backup comes back only if it is ticked', async () => {
  const { wallet, scope, backup } = await backedUp()
  await wallet.send('nfts.forget', { ...scope, asset: `${art}/1` })
  await wallet.send('nfts.choose', { ...scope, asset: `${art}/2`, choice: 'hidden' })
  const { differences } = await wallet.send('backup.preview', backup)
  expect(differences).toMatchObject([
    { kind: 'NFT', name: 'NFT #1 on Ethereum', address: contract, theirs: 'Added for Main', undoes: 'removal' },
    { kind: 'NFT', name: 'NFT #2 on Ethereum', ours: 'Hidden', undoes: 'change' },
  ])
  await wallet.sendAs(password, 'backup.merge', backup)
  expect(await choicesOf(wallet)).toEqual({ [`${art}/2`]: 'hidden', [spam]: 'hidden' })
  await wallet.sendAs(password, 'backup.merge', { ...backup, also: differences.map(({ id }) => id) })
  expect(await choicesOf(wallet)).toEqual(saved)
})

test('a damaged record is named, and a backup mends it', async () => {
  const { wallet, scope, backup } = await backedUp()
  await wallet.put('records', 'rubbish', 'nfts')
  await expect(wallet.send('nfts.list', scope)).rejects.toThrow('stored nfts cannot be read')
  await wallet.sendAs(password, 'backup.merge', backup)
  expect(await choicesOf(wallet)).toEqual(saved)
})

test('only an NFT can be chosen, and only so many for an account', async () => {
  const { wallet, scope } = await backedUp()
  const add = (asset, chainId = 1) => wallet.send('nfts.choose', { ...scope, chainId, asset, choice: 'added' })
  await expect(add(art.replace('721', '20'))).rejects.toThrow('must name an NFT')
  await expect(add(art)).rejects.toThrow("must name the NFT's id")
  const choices = Array.from({ length: 500 }, (_, id) => ({ ...scope, asset: `${art}/${id}`, choice: 'added' }))
  await wallet.put('records', { version: 1, choices }, 'nfts')
  await expect(add(`${art}/500`)).rejects.toThrow('500 added NFTs on a chain. Remove one first.')
  await add(`${art}/499`)
  await add(`${art}/500`, 10)
  expect((await wallet.record('nfts')).choices).toHaveLength(501)
})
