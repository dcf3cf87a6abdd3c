import { stringify } from 'viem'
import { onTestFinished } from 'vitest'
import { plainText } from '../../lib/core/card/values.ts'
import { hostedWallet } from './hosted.js'
import { connectAgent } from './hosted-agent.js'

export { connectAgent }

/** A hosted wallet for one test, which has been taught the contracts' ABIs and has these rules for sites. */
export async function taughtWallet(chain, { contracts = [], rules, rpcUrls } = {}) {
  const wallet = await hostedWallet(chain, rpcUrls)
  onTestFinished(() => wallet.close())
  for (const { address, abi } of contracts) {
    const functions = abi.filter(({ type }) => type === 'function')
    const decoder = { kind: 'abi', name: 'Taught.json', functions, contracts: [{ chainId: chain.id, address }] }
    await wallet.owner('decoders.add', { decoders: [decoder], group: address })
  }
  if (rules) await wallet.owner('policy.tighten', { policy: { version: 1, sites: rules } })

  /** The card of a request. It rejects with the refusal, if the request gets none. */
  const cardOf = async (outcome) => ({ ...(await Promise.race([wallet.nextCard(), outcome])), outcome })

  /** The card of a request that is then rejected, so that the next can follow. */
  async function look(outcome) {
    const card = await cardOf(outcome)
    await wallet.owner('queue.reject', { id: card.id })
    await Promise.allSettled([outcome])
    return card
  }
  const signTyped = (typedData) =>
    wallet.dapp.request('eth_signTypedData_v4', [
      chain.accounts[0],
      JSON.stringify(typedData, (_, v) => (typeof v === 'bigint' ? `${v}` : v)),
    ])
  return { ...wallet, cardOf, look, signTyped }
}

/** Pairs an agent, and gives its way to sign typed data. */
export async function pairAgent(wallet, account) {
  const request = await connectAgent(wallet)
  return (data) => request('eth_signTypedData_v4', [account, stringify(data)])
}

/** Each row as "label: value (remark, remark)". */
export const linesOf = ({ rows }) =>
  rows.map(({ label, value, remarks = [] }) => {
    const said = remarks.map(({ text }) => text).join(', ')
    return `${label}: ${plainText(value)}${said && ` (${said})`}`
  })

export const deniedBy = (rule) => ({ data: { reason: 'POLICY_DENIED', rule } })
