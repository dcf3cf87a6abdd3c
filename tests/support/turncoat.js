import { maxUint256, parseGwei, toHex } from 'viem'
import { settled } from './guard.js'

/** A contract's `call`, `read`, and `write` behind the wallet's back, which is from the deployer unless `from` is given. */
export function handleOf(chain, { address, abi }) {
  const call = (name, args = [], value = 0n) => chain.call(address, abi, name, args, value)
  return {
    address,
    abi,
    call,
    asset: (standard = 'erc20') => `${standard}:${address.toLowerCase()}`,
    write: (name, args, from = chain.deployer) => chain.send({ ...call(name, args), from }),
    read: (functionName, args) => chain.publicClient.readContract({ address, abi, functionName, args }),
  }
}

export const deployed = async (chain, name, args) => handleOf(chain, await chain.deploy(name, args))

/** A new token of which account 0 holds `amount`, and which it has allowed `spender` to take. */
export async function heldToken(chain, spender, name = 'OpenToken', amount = 10n ** 20n) {
  const token = await deployed(chain, name)
  await token.write('mint', [chain.accounts[0], amount])
  if (spender) await token.write('approve', [spender, maxUint256], chain.accounts[0])
  return token
}

/** The transaction that gives a Turncoat these calls to make. */
export const planOf = (turncoat, calls, { whenGuarded = false, keeps = 0n } = {}) =>
  turncoat.call('plan', [calls.map(({ to, data }) => ({ target: to, value: 0n, data })), whenGuarded, keeps])

/** Runs `approve`, and mines what the wallet then sends just after `ahead`, which is a stranger's transaction. */
export async function minedAfter(chain, ahead, approve) {
  await chain.setAutomine(false)
  try {
    await approve()
    const pooled = async () => Object.values((await chain.rpc('txpool_content')).pending).flatMap(Object.values)[0]
    let waiting
    while (!waiting) waiting = await pooled()
    const fees = { maxFeePerGas: toHex(parseGwei('900')), maxPriorityFeePerGas: toHex(parseGwei('800')) }
    await chain.rpc('eth_sendTransaction', [{ ...ahead, from: chain.deployer, gas: toHex(3e6), ...fees }])
    await chain.mine()
    return await chain.receipt(waiting.hash)
  } finally {
    await chain.setAutomine(true)
  }
}

/** Approves a request in a hosted wallet, and gives its receipt and its review once it was mined after `ahead`. */
export async function overtaken(chain, wallet, outcome, ahead) {
  const card = await wallet.cardOf(outcome)
  const receipt = await minedAfter(chain, ahead, () => wallet.approve(card))
  return { receipt, review: await settled(wallet, card.id) }
}
