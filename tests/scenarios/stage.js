import { parseGwei, toHex } from 'viem'
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest'
import { startChain } from '../support/chain.js'
import { countersign } from '../support/command.js'
import { hostedWallet } from '../support/hosted.js'
import { proposing } from '../support/proposals.js'
import { startProxy } from '../support/proxy.js'

export const eventually = (look) => expect.poll(look, { timeout: 15_000, interval: 20 })

/** Fees that beat the wallet's own. */
export const outbidding = { maxFeePerGas: toHex(parseGwei('100')), maxPriorityFeePerGas: toHex(parseGwei('100')) }

/** One chain for a file. Each call of the result gives a new wallet, with blocks mined only on demand. */
export function stageWallets({ isRemote = false } = {}) {
  let chain
  beforeAll(async () => {
    chain = await startChain({ chainId: 1 })
    await chain.send(chain.approve())
  })
  afterAll(() => chain.stop())

  return async () => {
    const snapshot = await chain.rpc('evm_snapshot')
    await chain.setAutomine(false)
    // Anvil's next base fee is not part of a snapshot.
    await chain.rpc('anvil_setNextBlockBaseFeePerGas', [toHex(parseGwei('1'))])
    await chain.mine()
    const rpc = await startProxy(chain.url)
    const wallet = await hostedWallet(chain, [isRemote ? rpc.publicUrl : rpc.url])
    onTestFinished(async () => {
      const journal = await wallet.journal()
      wallet.close()
      await rpc.stop()
      await chain.rpc('anvil_dropAllTransactions')
      await chain.rpc('evm_revert', [snapshot])
      expect(wallet.machine.errors).toEqual([])
      expect(countersign(['verify', '-'], journal)).toMatchObject({ status: 0 })
    })
    const { dapp, owner } = wallet
    const [account, payee] = chain.accounts
    const scope = { chainId: chain.id, account }
    const activity = async () => (await owner('activity.list', { account })).items
    const pooled = async () => Object.values((await chain.rpc('txpool_content')).pending).flatMap(Object.values)

    /** Approves the card in front, and resolves to its review once the node has its transaction. */
    async function approveNext() {
      const card = await wallet.nextCard()
      await wallet.approve(card)
      const sent = async () => (await wallet.all('reviews', card.id))[0].delivery?.transactions[0]
      await eventually(sent).toMatchObject({ progress: expect.stringMatching(/accepted|mined/) })
      return { ...card, ...(await sent()) }
    }

    return {
      ...{ chain, rpc, wallet, dapp, owner, account, payee, scope, activity, pooled, approveNext },
      ...proposing(dapp),
      view: () => owner('queue.view'),
      statuses: async () => (await activity()).map(({ status }) => status),
      notices: async (requester = dapp.origin) => (await owner('refusals.list', { requester })).map(({ card }) => card),
      ownSend: (amount, more) => owner('send.review', { ...scope, to: payee, amount, ...more }),
      pending(transaction = chain.pay()) {
        dapp.send(transaction)
        return approveNext()
      },
    }
  }
}
