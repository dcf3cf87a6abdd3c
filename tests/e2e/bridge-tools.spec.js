import { ExactEvmScheme } from '@x402/evm'
import { wrapFetchWithPaymentFromConfig } from '@x402/fetch'
import { JsonRpcProvider } from 'ethers'
import { createWalletClient, http } from 'viem'
import { foundryBinary } from '../support/anvil.js'
import { shown } from '../support/approving.js'
import { ether, expect, test, usdc } from '../support/index.js'
import { entriesOf } from '../support/journal.js'
import { startPaywall } from '../support/x402.js'

test('cast, viem, ethers and an x402 client go through the review, unmodified', async ({
  wallet,
  bridge,
  pairAgent,
  chain,
}) => {
  const [account, , payee] = chain.accounts
  const { address: euro } = await chain.deploy('PaymentToken', [account])
  for (const [name, address] of Object.entries({ Payee: payee, EURC: euro })) {
    await wallet.addAddress({ chain_id: chain.id, address, name })
  }
  await pairAgent('tools')
  const url = await bridge.start(['rpc', '--agent', 'tools']).firstLine
  const viem = createWalletClient({ account, chain: chain.publicClient.chain, transport: http(url, { timeout: 0 }) })

  async function approve(outcome, sends) {
    Promise.allSettled([outcome])
    const review = await wallet.nextReview()
    expect(shown(review.card, 'Send')).toContain(sends)
    await expect(review.page.locator('[data-requester]')).toContainText('agent:tools')
    await review.approve()
    return outcome
  }

  await test.step('cast send --unlocked', async () => {
    const call = [chain.addresses.usdc, 'transfer(address,uint256)', payee, String(usdc(5))]
    const cast = bridge.launch([
      foundryBinary('cast'),
      'send',
      '--unlocked',
      '--from',
      account,
      '--rpc-url',
      url,
      '--json',
      ...call,
    ])
    const { status, stdout, stderr } = await approve(cast.ended, '5 USDC')
    expect(status, stderr).toBe(0)
    expect([JSON.parse(stdout).transactionHash]).toEqual(await chain.sent())
    expect(await chain.balanceOf(chain.addresses.usdc, payee)).toBe(usdc(5))
  })

  await test.step('viem', async () => {
    const hash = await approve(viem.sendTransaction({ to: payee, value: ether(2) }), '2 ETH')
    expect(await chain.receipt(hash)).toMatchObject({ status: 'success', to: payee.toLowerCase() })
  })

  await test.step('ethers', async () => {
    const provider = new JsonRpcProvider(url)
    const signer = await provider.getSigner()
    const sent = await approve(signer.sendTransaction({ to: payee, value: ether(3) }), '3 ETH')
    expect(await chain.receipt(sent.hash)).toMatchObject({ status: 'success', from: account.toLowerCase() })
    provider.destroy()
  })

  await test.step('an x402 payment', async () => {
    const paywall = await startPaywall(chain, { asset: euro, name: 'Euro Coin', amount: ether(0.25), payTo: payee })
    const network = `eip155:${chain.id}`
    const paying = wrapFetchWithPaymentFromConfig(fetch, {
      schemes: [{ network, client: new ExactEvmScheme({ address: account, signTypedData: viem.signTypedData }) }],
      spendControls: { allowedAssets: [{ network, asset: euro }] },
    })
    const page = await approve(
      paying(paywall.url).then((response) => response.text()),
      '0.25 EURC',
    ).finally(paywall.stop)
    expect(page).toBe('The paid page')
    expect(await chain.balanceOf(euro, payee)).toBe(ether(0.25))
  })

  await test.step("the agents' policy applies, and a tool that hangs up leaves no card", async () => {
    const toStranger = viem.request({ method: 'eth_sendTransaction', params: [chain.pay({ to: chain.accounts[6] })] })
    await expect(toStranger).rejects.toMatchObject({ code: -32003, cause: { data: { reason: 'POLICY_DENIED' } } })

    const impatient = new AbortController()
    const body = JSON.stringify({ id: 1, method: 'eth_sendTransaction', params: [chain.pay({ to: payee })] })
    fetch(url, { method: 'POST', body, signal: impatient.signal }).catch(() => undefined)
    const { page, card } = await wallet.nextReview()
    await Promise.all([page.waitForEvent('close'), impatient.abort()])
    expect(entriesOf(await wallet.journal())).toContainEqual(
      expect.objectContaining({ review_hash: card.reviewHash, reason: 'CANCELLED' }),
    )
    expect(await chain.sent()).toHaveLength(3)
  })
})
