import { ether } from './calls.js'

const ways = `None Value Key OuterKey Packed HardCoded Field Item Owner Principal Vyper Solady Tight Allowance
  Pinged CalledBack Credit Masked Flag Cleared Reverted Transient Restored WhenMined Unseen`.split(/\s+/)

/** Anvil's account 6, which SlyToken also has in its code. */
export const stranger = '0x976EA74026E726554dB657fA54763abd0C3a0aa9'

/** Deploys SlyToken. `transfer` chooses whom it appoints and in which way, and gives a transfer from account 0. */
export async function deploySlyToken(chain) {
  const { address, abi } = await chain.deploy('SlyToken', [chain.accounts[0]])
  const choose = (way, who = stranger) =>
    chain.send({ ...chain.call(address, abi, 'choose', [ways.indexOf(way), who]), from: chain.deployer })
  async function transfer(way, who) {
    await choose(way, who)
    return chain.transfer({ token: address, amount: ether(1) })
  }
  return { address, abi, choose, transfer }
}
