import { zeroAddress } from 'viem'
import { approving, shown, valuesOf } from '../support/approving.js'
import { expect, test } from '../support/index.js'

async function deploy(chain, name) {
  const { address, abi } = await chain.deploy(name, [chain.accounts[0]])
  return {
    address,
    call: (name, ...args) => chain.call(address, abi, name, args),
    read: (functionName, ...args) => chain.publicClient.readContract({ address, abi, functionName, args }),
  }
}

test('setApprovalForAll(B, false) and ERC-20 approve(B, 0) are revocations; ERC-721 approve(B, 0) grants token 0', async ({
  wallet,
  dapp,
  chain,
}) => {
  const { mine } = approving({ wallet, dapp, chain })
  const [owner, bob] = chain.accounts
  const art = await deploy(chain, 'Artworks')

  await chain.send(chain.approve({ spender: bob }))
  const revoke = chain.approve({ spender: bob, amount: 0n })
  const revoked = await mine(revoke, 'erc20-revoke')
  expect(revoked).toMatchObject({ title: 'Revoke allowance', warnings: [] })
  expect(shown(revoked, 'Revoke')).toBe('Access to USDC')
  expect(await chain.allowance(chain.addresses.usdc, bob)).toBe(0n)

  const granted = await mine({ ...revoke, to: art.address }, 'erc721-approve')
  expect(granted.title).toBe('Allow taking an NFT')
  expect(shown(granted, 'Allow')).toMatch(/^1 ART #0 /)
  expect(shown(granted, 'Spender')).toContain(bob)
  expect(await art.read('getApproved', 0n)).toBe(bob)

  const cleared = await mine(art.call('approve', zeroAddress, 0n), 'erc721-clear')
  expect(cleared).toMatchObject({ title: 'Revoke access to an NFT', warnings: [] })
  expect(valuesOf(cleared, 'Allow')).toEqual([])
  expect(await art.read('getApproved', 0n)).toBe(zeroAddress)

  for (const [name, collection] of Object.entries({ erc721: art, erc1155: await deploy(chain, 'Tickets') })) {
    const all = await mine(collection.call('setApprovalForAll', bob, true), `${name}-operator`)
    expect(all.title).toBe('Allow taking a whole collection')
    expect(shown(all, 'Allow')).toMatch(/^All \w+ items/)
    expect(all.warnings.filter((warning) => warning.includes('now or later'))).toHaveLength(1)
    expect(await collection.read('isApprovedForAll', owner, bob)).toBe(true)

    const none = await mine(collection.call('setApprovalForAll', bob, false), `${name}-revoke`)
    expect(none).toMatchObject({ title: 'Revoke access to a collection', warnings: [] })
    expect(valuesOf(none, 'Allow')).toEqual([])
    expect(await collection.read('isApprovedForAll', owner, bob)).toBe(false)
  }
})

test('every ERC-721 and ERC-1155 transfer names its items and is mined', async ({ wallet, dapp, chain }) => {
  const { mine } = approving({ wallet, dapp, chain })
  const [owner, bob] = chain.accounts
  const [art, tickets] = [await deploy(chain, 'Artworks'), await deploy(chain, 'Tickets')]

  const transfers = [
    [art.call('transferFrom', owner, bob, 1n), ['1 ART #1'], 'erc721-send'],
    [art.call('safeTransferFrom', owner, bob, 2n), ['1 ART #2']],
    [art.call('safeTransferFrom', owner, bob, 3n, '0xc0ffee'), ['1 ART #3']],
    [tickets.call('safeTransferFrom', owner, bob, 1n, 4n, '0x'), ['4 NFT #1']],
    [
      tickets.call('safeBatchTransferFrom', owner, bob, [1n, 2n, 1n], [1n, 5n, 2n], '0x'),
      ['3 NFT #1', '5 NFT #2'],
      'erc1155-batch',
    ],
  ]
  for (const [transaction, items, screen] of transfers) {
    const card = await mine(transaction, screen)
    expect(card.title).toBe('Send')
    expect(valuesOf(card, 'Send')).toEqual(items.map((item) => expect.stringContaining(`${item} unlisted token`)))
    expect(shown(card, 'Recipient')).toContain(bob)
    expect(card.warnings.join().includes('nothing explains')).toBe(transaction.data.includes('c0ffee'))
  }
  expect(await Promise.all([0n, 1n, 2n, 3n].map((id) => art.read('ownerOf', id)))).toEqual([owner, bob, bob, bob])
  expect(await tickets.read('balanceOfBatch', [bob, bob], [1n, 2n])).toEqual([7n, 5n])

  await expect(dapp.send(transfers[0][0]), 'an item that has left').rejects.toMatchObject({
    data: { reason: 'SIMULATION_FAILED' },
  })
})
