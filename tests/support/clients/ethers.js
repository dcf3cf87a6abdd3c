import { BrowserProvider, Contract, isError, toQuantity } from 'ethers'

/** The steps of a dapp built on ethers, which finds the wallet by EIP-6963. */
window.start = async () => {
  const discover = () =>
    BrowserProvider.discover({ filter: (found) => found.find(({ rdns }) => rdns === 'dev.countersign') })
  let provider = await discover()
  const mined = async (transaction) => (await transaction.wait()).status === 1

  window.client = {
    connect: async () => (await provider.getSigner()).address,
    async switchChain(chainId) {
      await provider.send('wallet_switchEthereumChain', [{ chainId: toQuantity(chainId) }])
      // An ethers provider stays on the network that it first saw.
      provider = await discover()
      return Number((await provider.getNetwork()).chainId)
    },
    signMessage: async (message) => (await provider.getSigner()).signMessage(message),
    signTypedData: async ({ domain, types, message }) =>
      (await provider.getSigner()).signTypedData(domain, types, message),
    write: async ({ address, abi, functionName, args }) =>
      mined(await new Contract(address, abi, await provider.getSigner())[functionName](...args)),
    pay: async (payment) => mined(await (await provider.getSigner()).sendTransaction(payment)),
    isRejection: (error) => isError(error, 'ACTION_REJECTED'),
  }
}
