import { toFunctionSelector, toHex, zeroAddress } from 'viem'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { plainText } from '../../lib/core/card/values.ts'
import { ether } from '../support/calls.js'
import { signOn, softDevice } from '../support/device.js'
import { delegateIn, settled, startGuardedChain } from '../support/guard.js'
import { hostedWallet } from '../support/hosted.js'
import { deployCollection } from '../support/nfts.js'
import { loadBalanced, smallBatches, startPublicRpc } from '../support/public-rpc.js'

let chain
let snapshot
beforeAll(async () => {
  chain = await startGuardedChain({ chainId: 1 })
  snapshot = await chain.rpc('evm_snapshot')
})
afterAll(() => chain.stop())

const edition = (name) => deployCollection(chain, 'Edition', [name, 'https://metadata.example/'])
const rowsOf = ({ rows }) => rows.map(({ label, value }) => `${label}: ${plainText(value)}`).join('\n')

/** A wallet on a chain where no account has had an NFT. It has one RPC for each list of `profiles`. */
async function start(profiles = [[]]) {
  await chain.rpc('evm_revert', [snapshot])
  snapshot = await chain.rpc('evm_snapshot')
  const rpcs = await Promise.all(profiles.map((each) => startPublicRpc(chain, each)))
  const wallet = await hostedWallet(
    chain,
    rpcs.map(({ url }) => url),
  )
  onTestFinished(() => Promise.all([wallet.close(), ...rpcs.map((rpc) => rpc.stop())]))
  const scope = { chainId: 1, account: chain.accounts[0] }
  const nfts = (type, params) => wallet.owner(`nfts.${type}`, { ...scope, ...params })
  const lineOf = ({ shelf, name, items }) =>
    `${shelf} ${name}: ${items.map(({ id, held }) => (Number(held) <= 1 ? id : `${id}x${held}`)).join(' ')}`
  return {
    ...wallet,
    rpcs,
    nfts,
    look: () => wallet.owner('history.look', scope),
    add: ({ address }, id, params) => nfts('add', { contract: address, id: String(id), ...params }),
    shelves: async (params) => (await nfts('list', params)).collections.map(lineOf).sort(),
    nextPrompt: () =>
      wallet.until(async () => {
        const view = await wallet.owner('queue.view')
        return view?.screen.prompt && { id: view.id, ...view.screen.prompt }
      }),
    async send(params, device) {
      const { id } = await nfts('send', params)
      const card = await wallet.nextCard()
      await wallet.approve(card)
      if (device) await signOn(wallet, device)
      expect((await settled(wallet, id)).reconciliation).toEqual({ verdict: 'within' })
      return card
    },
  }
}

describe('the list', () => {
  test('an added NFT is listed while one probe shows that it is held, and until it is removed', async () => {
    const wallet = await start()
    const [[account, bob], [rpc]] = [chain.accounts, wallet.rpcs]
    const [art, tickets] = [await deployCollection(chain, 'Artworks'), await deployCollection(chain, 'Tickets')]
    const asked = rpc.calls.length
    expect(await wallet.shelves()).toEqual([])
    expect(rpc.calls.length).toBe(asked)

    for (const id of ['#3', '0x0', '3']) await wallet.add(art, id)
    await wallet.nfts('add', { contract: `https://opensea.io/item/ethereum/${tickets.address}/2`, id: '' })
    await wallet.stopWorker()
    const probes = rpc.callsTo('eth_call').length
    expect(await wallet.shelves()).toEqual(['listed Artworks: 0 3', 'listed undefined: 2x10'])
    expect(rpc.callsTo('eth_call').length).toBe(probes + 1)
    expect(await wallet.shelves({ account: bob })).toEqual([])

    await chain.send(art.call('transferFrom', account, bob, 3n))
    await chain.send(tickets.call('safeTransferFrom', account, bob, 2n, 4n, '0x'))
    await wallet.owner('book.add', { entries: [{ chain_id: 1, address: tickets.address, name: 'Concert' }] })
    expect(await wallet.shelves()).toEqual(['gone Artworks: 3', 'listed Artworks: 0', 'listed Concert: 2x6'])
    for (const id of [0, 3]) await wallet.nfts('forget', { asset: art.asset(id) })
    expect(await wallet.shelves()).toEqual(['listed Concert: 2x6'])

    const sent = JSON.stringify(rpc.calls)
    for (const getter of ['tokenURI(uint256)', 'uri(uint256)', 'contractURI()']) {
      expect(sent).not.toContain(toFunctionSelector(getter).slice(2))
    }
    rpc.down()
    await expect(wallet.shelves()).rejects.toThrow('Anvil')
  })

  test('what cannot be added is refused with the cause, and with the right place', async () => {
    const wallet = await start()
    const art = await deployCollection(chain, 'Artworks', [chain.accounts[1]])
    const tickets = await deployCollection(chain, 'Tickets')
    const refusals = [
      [art, 1, 'does not hold that NFT'],
      [art, 99, 'no NFT with that id'],
      [tickets, 99, 'does not hold that NFT'],
      [{ address: chain.addresses.usdc }, 1, 'Add it in the Tokens tab'],
      [{ address: chain.addresses.factory }, 1, 'neither an ERC-721 nor an ERC-1155'],
      [{ address: chain.accounts[1] }, 1, 'no contract at this address on Anvil'],
    ]
    for (const [contract, id, cause] of refusals) await expect(wallet.add(contract, id)).rejects.toThrow(cause)
    await expect(wallet.owner('tokens.add', { chainId: 1, address: art.address })).rejects.toThrow('NFTs tab')
    expect(await wallet.shelves()).toEqual([])
  })

  test('an approved mint is listed under the id that was mined, with no logs read', async () => {
    const wallet = await start()
    const drop = await edition('Drop')
    const outcome = wallet.dapp.send(drop.call('mint'))
    const card = await wallet.nextCard()
    await chain.setAutomine(false)
    onTestFinished(() => chain.setAutomine(true))
    await wallet.approve(card)
    await outcome
    expect(await wallet.shelves()).toEqual([])
    const tip = toHex(ether(1) / 10n ** 6n)
    const fees = { maxFeePerGas: tip, maxPriorityFeePerGas: tip }
    await chain.rpc('eth_sendTransaction', [{ ...drop.call('mint'), from: chain.accounts[1], ...fees }])
    await chain.mine()
    await settled(wallet, card.id)
    expect(await drop.read('ownerOf', 2n)).toBe(chain.accounts[0])
    expect(await wallet.shelves()).toEqual(['listed Drop: 2'])
    await wallet.nfts('choose', { asset: drop.asset(2), choice: 'hidden' })
    expect(await wallet.shelves()).toEqual(['hidden Drop: 2'])
  })

  test("logs add what arrived, fold away a stranger's, and list nothing that is not held", async () => {
    const wallet = await start()
    const [account, bob] = chain.accounts
    const [own, bait] = [
      await edition('Bought elsewhere'),
      await edition('Claim your prize at a-very-long-name.example'),
    ]
    await chain.send(own.call('mint'))
    await own.run('airdrop', account, 2n)
    await chain.send(own.call('transferFrom', account, bob, 3n))
    await bait.run('airdrop', account, 2n)
    await wallet.look()
    const [listed, name] = ['listed Bought elsewhere: 1 2', 'Claim your prize at a-very-long-…']
    expect(await wallet.shelves()).toEqual([listed, `unknown ${name}: 1 2`])

    await wallet.nfts('choose', { asset: bait.asset(), choice: 'hidden' })
    await bait.run('airdrop', account, 1n)
    await wallet.look()
    expect(await wallet.shelves()).toEqual([`hidden ${name}: 1 2 3`, listed])
    await wallet.add(bait, 2)
    expect(await wallet.shelves()).toEqual([`hidden ${name}: 1 3`, listed, `listed ${name}: 2`])
  })

  test("a flood of NFTs, and a contract that burns the probe's gas, leave the owner's own listed", async () => {
    const wallet = await start()
    const [account] = chain.accounts
    const [art, flood, gift] = [
      await deployCollection(chain, 'Artworks'),
      await edition('Flood'),
      await edition('Gift'),
    ]
    await wallet.add(art, 1)
    await gift.run('airdrop', account, 1n)
    await chain.deploy('GasBurningDrop', [account, 60n])
    await flood.run('airdrop', account, 200n)
    await wallet.look()
    const shelves = await wallet.shelves()
    expect(shelves).toEqual(['listed Artworks: 0 1 2 3', expect.stringMatching(/^unknown Flood/), 'unknown Gift: 1'])
    expect((await wallet.nfts('list')).unchecked).toBe(261 - 150)
  })
})

describe('wallet_watchAsset', () => {
  const watch = (site, type, { address }, tokenId) =>
    site.request('wallet_watchAsset', { type, options: { address, tokenId, image: 'https://metadata.example/1.png' } })

  test('the owner is asked, and only a yes adds the NFT', async () => {
    const wallet = await start()
    const [art, tickets] = [await deployCollection(chain, 'Artworks'), await deployCollection(chain, 'Tickets')]
    const refused = watch(wallet.dapp, 'ERC721', art, '0')
    await wallet.owner('queue.reject', { id: (await wallet.nextPrompt()).id })
    await expect(refused).rejects.toMatchObject({ code: 4001 })
    expect(await wallet.shelves()).toEqual([])

    for (const [type, collection, id] of [
      ['ERC721', art, '0'],
      ['ERC1155', tickets, '2'],
    ]) {
      const outcome = watch(wallet.dapp, type, collection, id)
      const prompt = await wallet.nextPrompt()
      expect(prompt).toMatchObject({ title: 'Show an NFT', warnings: [{ tone: 'caution' }] })
      for (const fact of [`Id: ${id}`, collection.address, chain.accounts[0]]) expect(rowsOf(prompt)).toContain(fact)
      await wallet.stopWorker()
      await wallet.owner('prompt.accept', { id: prompt.id })
      expect(await outcome).toBe(true)
    }
    expect(await wallet.shelves()).toEqual(['listed Artworks: 0', 'listed undefined: 2x10'])
    expect(await watch(wallet.dapp, 'erc-1155', tickets, 2)).toBe(true)
    expect(await wallet.owner('queue.view')).toBeNull()
  })

  test("a wrong request gets MetaMask's code and no prompt, and a stranger learns nothing", async () => {
    const wallet = await start()
    const art = await deployCollection(chain, 'Artworks')
    const others = await deployCollection(chain, 'Artworks', [chain.accounts[1]])
    const refusals = [
      ['ERC721', others, '1', -32000, 'Suggested NFT is not owned by the selected account'],
      ['ERC1155', art, '1', -32000, 'of type ERC721 does not match received type ERC1155'],
      ['ERC721', art, '99', -32002, 'Unable to verify ownership'],
      ['ERC721', { address: chain.addresses.usdc }, '1', -32002, 'no NFT collection at this address'],
      ['ERC721', art, undefined, -32602, 'tokenId'],
      ['ERC721', art, '1.5', -32602, 'tokenId'],
      ['ERC721', { address: '0x123' }, '1', -32602, 'address'],
      ['ERC777', art, '1', -32602, 'must be ERC20, ERC721 or ERC1155'],
      ['ERC20', art, '1', -32602, 'Give the type ERC721 and a tokenId'],
    ]
    for (const [type, contract, id, code, words] of refusals) {
      const error = { code, message: expect.stringContaining(words) }
      await expect(watch(wallet.dapp, type, contract, id)).rejects.toMatchObject(error)
    }
    const stranger = wallet.site('https://stranger.example')
    for (const each of [art, others])
      await expect(watch(stranger, 'ERC721', each, '1')).rejects.toMatchObject({ code: 4100 })
    expect(await wallet.owner('queue.view')).toBeNull()
  })

  test("a site's ninth open question is refused", async () => {
    const wallet = await start()
    const many = await edition('Many')
    await many.run('airdrop', chain.accounts[0], 9n)
    const asked = Array.from({ length: 9 }, (_, at) => watch(wallet.dapp, 'ERC721', many, String(at + 1)))
    await expect(Promise.race(asked)).rejects.toMatchObject({ code: -32005 })
    expect((await wallet.owner('queue.view')).waiting).toHaveLength(8)
  })
})

describe('sending', () => {
  test('each standard goes through a review, also over RPCs that lag, fail and take small batches', async () => {
    const wallet = await start([[smallBatches()], [loadBalanced({ seed: 1 })]])
    const to = chain.accounts[1]
    const [art, tickets] = [await deployCollection(chain, 'Artworks'), await deployCollection(chain, 'Tickets')]
    await chain.mine(3)
    wallet.rpcs[0].fail('eth_call', { times: 2 })
    await wallet.add(art, 0)
    await wallet.add(tickets, 1)
    const card = await wallet.send({ asset: art.asset(0), to })
    for (const fact of ['1 ART #0', to]) expect(rowsOf(card)).toContain(fact)
    expect(rowsOf(await wallet.send({ asset: tickets.asset(1), to, quantity: ' 4 ' }))).toContain('4 NFT #1')
    expect([await art.read('ownerOf', 0n), await tickets.read('balanceOf', to, 1n)]).toEqual([to, 4n])
    await chain.mine(3)
    expect(await wallet.shelves()).toEqual(['gone Artworks: 0', 'listed undefined: 1x6'])
  })

  test('what would lose the NFT, or is not there to send, is refused', async () => {
    const wallet = await start()
    const [account, to] = chain.accounts
    const [art, tickets] = [await deployCollection(chain, 'Artworks'), await deployCollection(chain, 'Tickets')]
    const ticket = (quantity) => ({ asset: tickets.asset(1), to, quantity })
    const expectRefusals = async (refusals) => {
      for (const [params, cause] of refusals) await expect(wallet.nfts('send', params)).rejects.toThrow(cause)
    }
    await expectRefusals([
      [{ asset: art.asset(1), to: zeroAddress }, 'zero address'],
      [{ asset: art.asset(1), to: art.address }, "this NFT's own contract"],
      [{ asset: art.asset(1), to: account }, 'holds the NFT already'],
      [{ asset: art.asset(1), to, quantity: '2' }, 'more than the 1'],
      [{ asset: art.asset(9), to }, 'no longer holds'],
      [{ asset: art.asset(), to }, 'must name an NFT and its id'],
      [ticket('0'), 'above zero'],
      [ticket('1.5'), 'whole units'],
      [ticket('11'), 'more than the 10'],
      [{ asset: art.asset(1), to: chain.addresses.factory }, 'cannot receive NFTs'],
      [{ ...ticket('1'), to: chain.addresses.factory }, 'cannot receive NFTs'],
    ])

    await wallet.nfts('send', { asset: art.asset(1), to })
    await wallet.nextCard()
    await wallet.nfts('send', { asset: art.asset(2), to })
    await wallet.nfts('send', ticket('7'))
    await expectRefusals([
      [{ asset: art.asset(1), to }, 'already being sent'],
      [{ asset: art.asset(2), to }, 'already being sent'],
      [ticket('4'), 'the 3 that this account has left after its pending sends'],
    ])
    await wallet.nfts('send', { asset: tickets.asset(2), to, quantity: '10' })
  })

  test("a guarded account and a device's account send, and a watched one gets only the card", async () => {
    const wallet = await start()
    const [[account, , watched], device] = [chain.accounts, softDevice()]
    const [art, tickets] = [await deployCollection(chain, 'Artworks'), await deployCollection(chain, 'Tickets')]
    await chain.send(chain.pay({ to: device.address, amount: ether(1) }))
    await wallet.owner('accounts.addDevice', { accounts: [device.account] })
    await wallet.owner('accounts.watch', { text: watched, name: 'Whale' })
    await delegateIn(wallet, chain)

    await wallet.send({ asset: tickets.asset(1), to: device.address, quantity: '3' })
    await wallet.send({ asset: art.asset(1), to: watched })
    await wallet.send({ account: device.address, asset: tickets.asset(1), to: account, quantity: '2' }, device)
    expect(await tickets.read('balanceOf', account, 1n)).toBe(9n)

    await wallet.add(art, 1, { account: watched })
    await wallet.nfts('send', { account: watched, asset: art.asset(1), to: account })
    const card = await wallet.nextCard()
    expect(rowsOf(card)).toContain('1 ART #1')
    await expect(wallet.approve(card)).rejects.toThrow(/watch/i)
    expect(await art.read('ownerOf', 1n)).toBe(watched)
  })
})
