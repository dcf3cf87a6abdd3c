import { writeFileSync } from 'node:fs'
import { concat, encodeDeployData, getAddress, getContractAddress, zeroHash } from 'viem'
import { refused } from '../support/actions.js'
import { approving, shown } from '../support/approving.js'
import { artifact } from '../support/artifacts.js'
import { ether, expect, test } from '../support/index.js'

const deployer = '0x4e59b44847b379578588920cA78FbF26c0B4956C'
const codeOf = (name, ...args) => encodeDeployData({ ...artifact(name), args })
const ungrouped = (text) => text.replaceAll(' ', '')

test('a development chain takes any code, and says that it is unknown', async ({ wallet, dapp, chain }) => {
  const [from] = chain.accounts
  const card = await approving({ wallet, dapp, chain }).mine({ from, data: codeOf('Mayfly'), value: '0x5' })
  const address = getContractAddress({ from, nonce: 0n })
  expect(card).toMatchObject({ title: 'Deploy a contract', warnings: [expect.stringContaining('matches no artifact')] })
  expect(ungrouped(shown(card, 'New contract'))).toContain(address)
  expect(shown(card, 'Simulation')).toContain('by this wallet, on proven state')
  expect(await chain.publicClient.getBalance({ address })).toBe(5n)
})

test.describe('on another chain', () => {
  test.use({ chainOptions: { chainId: 11155111 } })

  test("only the owner's artifacts are deployed, and are then the owner's", async ({ wallet, dapp, chain }, info) => {
    const { approve, mine } = approving({ wallet, dapp, chain })
    const [from, stranger] = chain.accounts
    const token = codeOf('Token', 'Gold', 'GLD', 18)
    await expect(dapp.send({ from, data: token })).rejects.toMatchObject(refused('OPAQUE_PAYLOAD'))

    const paths = ['Token', 'Artworks'].map((name) => info.outputPath(`${name}.json`))
    writeFileSync(paths[0], JSON.stringify(artifact('Token')))
    writeFileSync(
      paths[1],
      JSON.stringify({ abi: artifact('Artworks').abi, bytecode: { object: artifact('Artworks').bytecode } }),
    )
    await wallet.teach({ abis: paths })
    await wallet.setPolicy({ version: 1, sites: { known_addresses_only: true } })
    await expect(dapp.send({ from, data: `${token}00` })).rejects.toMatchObject(refused('OPAQUE_PAYLOAD'))
    await expect(dapp.send({ from, data: codeOf('Artworks', stranger) })).rejects.toMatchObject(
      refused('POLICY_DENIED', { rule: 'known_addresses_only' }),
    )

    await test.step('through the CREATE2 deployer', async () => {
      const bytecode = codeOf('Artworks', from)
      const card = await mine({ from, to: deployer, data: concat([zeroHash, bytecode]) }, 'deploy-create2')
      const address = getContractAddress({ opcode: 'CREATE2', from: deployer, salt: zeroHash, bytecode })
      expect(ungrouped(shown(card, 'New contract'))).toContain(address)
      expect(shown(card, 'Simulation')).toContain('this wallet and 1 RPC')
      expect(await chain.balanceOf(address, from)).toBe(4n)
    })

    const address = getContractAddress({ from, nonce: 1n })
    const mint = chain.call(address, chain.abis.token, 'mint', [from, ether(3)])
    await test.step('and called in the same batch', async () => {
      const { card, result } = await approve(
        dapp.submit(
          await dapp.prepare([{ data: token }, mint].map((call) => ({ to: `0x${'00'.repeat(20)}`, ...call }))),
        ),
        'deploy',
      )
      expect([card.title, shown(card, 'Artifact'), shown(card, 'symbol_')]).toEqual([
        'Deploy a contract, then call mint',
        'Token',
        'GLD',
      ])
      await expect.poll(async () => (await dapp.status(result.review_hash)).state).toBe('reconciled')
      expect(getAddress((await chain.receipt(result.transaction_hashes[0])).contractAddress)).toBe(address)
    })

    const card = await mine(mint)
    expect(shown(card, 'Contract')).toContain('Token')
    expect(await chain.balanceOf(address)).toBe(ether(6))
  })
})
