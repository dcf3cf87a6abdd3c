import { parseGwei as gwei, pad, toHex } from 'viem'
import { expect, onTestFinished, test } from 'vitest'
import { hashAction } from '../../../lib/core/action/hash.ts'
import { tokenListAsset } from '../../../scripts/token-list.mjs'
import { ether } from '../../support/calls.js'
import { startChain } from '../../support/chain.js'
import { walletOn } from '../../support/hosted-cards.js'

/** Anvil under a live chain's id, behind a name that is not loopback, so that it is not taken for a development node. */
async function walletOnLive(chainId) {
  const chain = await startChain({ chainId })
  onTestFinished(chain.stop)
  const wallet = await walletOn(chain)
  await wallet.owner('chains.replace', { chains: [{ id: chainId, name: 'Live', rpcUrls: [wallet.rpc.publicUrl] }] })
  return { chain, wallet, dapp: wallet.dapp }
}

const warningsOf = ({ warnings }) => warnings.map(({ text }) => text).join('\n')

/** An action that a requester bound with a tip of its own. */
async function withTip({ chain, dapp }, tip) {
  const { action } = await dapp.prepare(chain.pay())
  const changed = { ...action, max_priority_fee_per_gas: String(tip) }
  return { action: changed, review_hash: hashAction(changed) }
}

test("on Polygon a site's low tip is raised, a bound action's is refused, and POL is listed once", async () => {
  const live = await walletOnLive(137)
  const { chain, wallet, dapp } = live
  dapp.send({ ...chain.pay(), maxFeePerGas: toHex(gwei('90')), maxPriorityFeePerGas: toHex(gwei('1.5')) })
  const card = await wallet.newCard()
  expect(warningsOf(card)).toContain('The request asked for a tip of 1.5 gwei, which is too low. This uses 25 gwei.')
  await wallet.reject(card)

  await expect(dapp.submit(await withTip(live, gwei('24')))).rejects.toMatchObject({
    data: { reason: 'SIMULATION_FAILED' },
    message: expect.stringMatching(/The tip is 24 gwei.*again with a tip of at least 25 gwei/),
  })

  const native = pad('0x1010', { size: 20 })
  expect(JSON.parse(tokenListAsset().contents)[137]).not.toHaveProperty(native)
  await expect(wallet.owner('tokens.add', { chainId: 137, address: native })).rejects.toThrow('already shown')
  await chain.rpc('anvil_setCode', [native, `0x600760005260206000f3`])
  await chain.mine()
  await wallet.put('records', { version: 1, chains: { 137: [native] } }, 'tokens')
  const { tokens } = await wallet.owner('assets.balances', { chainId: 137, account: chain.accounts[0] })
  expect(tokens.map(({ name }) => name)).toEqual(['DAI', 'USDC'])
})

test("on Ethereum a bound action's tip of zero gets a warning", async () => {
  const live = await walletOnLive(1)
  live.dapp.submit(await withTip(live, 0n))
  expect(warningsOf(await live.wallet.newCard())).toMatch(/The tip comes to 0 gwei.*nothing under 0\.001 gwei/)
})

test("on the OP stack the card's fee and the check of funds include the L1 data fee and the operator fee", async () => {
  const { chain, wallet, dapp } = await walletOnLive(10)
  const oracle = await chain.publicClient.getCode(await chain.deploy('OperatorFeeOracle'))
  await chain.rpc('anvil_setCode', ['0x420000000000000000000000000000000000000F', oracle])
  await chain.rpc('anvil_setBalance', [chain.accounts[0], toHex(ether(1))])
  await chain.mine()

  dapp.send(chain.pay({ amount: ether('0.994') }))
  const card = await wallet.newCard()
  const fee = card.rows.find(({ label }) => label === 'Network fee')
  expect(fee.value.number).toMatch(/^up to about 0\.0051/)
  expect(fee.remarks.map(({ text }) => text)).toEqual([
    'includes an L1 data fee of 0.002 ETH, an estimate',
    'includes an operator fee of 0.0031 ETH, if all gas is used',
  ])
  await wallet.reject(card)

  await expect(dapp.send(chain.pay({ amount: ether('0.996') }))).rejects.toMatchObject({
    data: { reason: 'SIMULATION_FAILED' },
    message: expect.stringMatching(
      /Live adds 5100000000000000 of native on top of gas. It needs 11\d{14} of native more/,
    ),
  })
})
