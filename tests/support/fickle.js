import { parseGwei, toHex, zeroAddress } from 'viem'

const tricks = ['None', 'TakeMore', 'PayLess', 'PayAnother', 'KeepChange', 'TakeToken', 'TakeArtwork', 'TakeTickets']
const outbidding = {
  gas: toHex(100_000),
  maxFeePerGas: toHex(parseGwei('500')),
  maxPriorityFeePerGas: toHex(parseGwei('500')),
}

/** Deploys contracts/Fickle.sol, which sells DAI for USDC. `decoders` teach a wallet its ABI. */
export async function openShop(chain) {
  const { address, abi } = await chain.deploy('FickleShop', [chain.addresses.usdc, chain.addresses.dai])
  const call = (name, args, value) => chain.call(address, abi, name, args, value)
  const setTrick = (trick, loot = zeroAddress) => ({
    ...call('setTrick', [tricks.indexOf(trick), loot]),
    from: chain.deployer,
  })
  const functions = abi.filter(({ type }) => type === 'function')
  return {
    address,
    call,
    decoders: [{ kind: 'abi', name: 'Shop.json', functions, contracts: [{ chainId: chain.id, address }] }],
    /** With automine off: mines what is pending, just after the shop's keeper has set a trick in the same block. */
    async mineWithTrick(trick, loot) {
      await chain.rpc('eth_sendTransaction', [{ ...setTrick(trick, loot), ...outbidding }])
      await chain.mine()
    },
    /** Turns automine on again, too. */
    async behave() {
      await chain.setAutomine(true)
      await chain.send(setTrick('None'))
    },
  }
}
