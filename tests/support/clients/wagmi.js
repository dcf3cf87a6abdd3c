import * as wagmi from '@wagmi/core'
import { custom } from 'viem'

/** The steps of a dapp built on wagmi, which finds the wallet by EIP-6963 and has no RPC of its own. */
window.start = (chainIds) => {
  const wallet = () => config.connectors.find(({ id }) => id === 'dev.countersign')
  const config = wagmi.createConfig({
    chains: chainIds.map((id) => ({
      id,
      name: `Chain ${id}`,
      nativeCurrency: { name: 'Ether', symbol: 'ETH', decimals: 18 },
      rpcUrls: { default: { http: [] } },
    })),
    transports: Object.fromEntries(
      chainIds.map((id) => [id, custom({ request: async (args) => (await wallet().getProvider()).request(args) })]),
    ),
    pollingInterval: 100,
  })
  const mined = async (hash) => (await wagmi.waitForTransactionReceipt(config, { hash })).status === 'success'

  window.client = {
    connect: async () => (await wagmi.connect(config, { connector: wallet() })).accounts[0],
    async switchChain(chainId) {
      await wagmi.switchChain(config, { chainId })
      return wagmi.getConnection(config).chainId
    },
    signMessage: (message) => wagmi.signMessage(config, { message }),
    signTypedData: (data) => wagmi.signTypedData(config, data),
    write: async (call) => mined(await wagmi.writeContract(config, call)),
    pay: async (payment) => mined(await wagmi.sendTransaction(config, payment)),
    isRejection: (error) => error.walk((cause) => cause.name === 'UserRejectedRequestError') !== null,
  }
}
