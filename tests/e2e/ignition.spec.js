import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseAbi } from 'viem'
import { shown } from '../support/approving.js'
import { hardhatProject, hasHardhat } from '../support/hardhat.js'
import { test as base, expect } from '../support/index.js'

const test = base.extend({
  async hardhat({ bridge }, use) {
    const [root, running] = [join(bridge.user, 'shop'), new AbortController()]
    await use({ root, run: hardhatProject(root, running.signal) })
    running.abort()
  },
})

test.skip(!hasHardhat(), 'It needs Node 22, and `npm ci` in tests/hardhat.')

const abi = parseAbi([
  'function seller() view returns (address)',
  'function stock() view returns (address)',
  'function quote(uint256) view returns (uint256)',
])

test('Hardhat Ignition deploys an unchanged module, and carries on after a rejection @slow', async ({
  wallet,
  bridge,
  pairAgent,
  chain,
  hardhat,
}) => {
  test.slow()
  const [built] = await Promise.all([hardhat.run(['build', '--build-profile', 'production']), pairAgent('deployer')])
  expect(built.status, built.output).toBe(0)
  await wallet.teach({ abis: [join(hardhat.root, 'artifacts')] })
  const COUNTERSIGN_URL = await bridge.start(['rpc', '--agent', 'deployer']).firstLine

  const cards = []
  async function deploy(...answers) {
    const args = ['ignition', 'deploy', 'ignition/modules/Shop.js', '--network', 'countersign']
    const ended = hardhat.run(args, { COUNTERSIGN_URL })
    for (const answer of answers) {
      const review = await Promise.race([wallet.nextReview({ timeout: 0 }), ended])
      expect(review.card, review.output).toBeDefined()
      cards.push(review.card)
      await review[answer]()
    }
    return ended
  }

  const rejected = await deploy('approve', 'approve', 'reject')
  expect(rejected).toMatchObject({ status: 1, output: expect.stringContaining('code: 4001') })
  expect(await chain.sent()).toHaveLength(2)
  // Ignition takes a transaction that it asked for, and got no hash of, to be lost.
  const wiped = await hardhat.run(['ignition', 'wipe', 'chain-31337', 'Shop#Shop'])
  expect(wiped.status, wiped.output).toBe(0)
  const finished = await deploy('approve', 'approve')
  expect(finished.status, finished.output).toBe(0)

  const record = join(hardhat.root, 'ignition/deployments/chain-31337/deployed_addresses.json')
  const { 'Shop#Stock': stock, 'Shop#Shop': shop } = JSON.parse(readFileSync(record, 'utf8'))
  const read = (address, functionName, ...args) => chain.publicClient.readContract({ address, abi, functionName, args })
  expect(await read(stock, 'seller')).toBe(shop)
  expect(await read(shop, 'stock')).toBe(stock)
  expect(await read(shop, 'quote', 3n)).toBe(21n)
  expect(await chain.sent()).toHaveLength(4)

  const subjects = cards.map((card) => shown(card, 'Artifact') ?? card.title)
  expect(subjects).toEqual(['Prices', 'Stock', 'Shop', 'Shop', 'Call setSeller'])
  expect(shown(cards[3], 'New contract')).toContain(shop)
  expect(shown(cards[4], 'Contract')).toBe(`Stock ${stock} deployed by you`)
  expect(cards.flatMap(({ warnings }) => warnings)).toEqual([])
})
