import { SocketProvider } from 'ethers'
import { createPublicClient, createTransport, erc20Abi } from 'viem'

// Over EIP-1193, ethers and viem poll by themselves, and subscribe only over a socket. So each is given the wallet in
// a socket's place, and its own subscription code then makes the requests and reads the messages.

class WalletSocket extends SocketProvider {
  constructor(wallet) {
    super(1)
    this.wallet = wallet
    wallet.on('data', (notification) => this._processMessage(JSON.stringify(notification)))
    this._start()
  }

  async _write(text) {
    this.wallet.sendAsync(JSON.parse(text), (_, response) => this._processMessage(JSON.stringify(response)))
  }
}

const walletTransport = (wallet) => () =>
  createTransport(
    { key: 'wallet', name: 'Wallet', type: 'webSocket', request: wallet.request },
    {
      async subscribe({ params, onData }) {
        const id = await wallet.request({ method: 'eth_subscribe', params })
        wallet.on(
          'message',
          ({ type, data }) => type === 'eth_subscription' && data.subscription === id && onData(data),
        )
        return { unsubscribe: () => wallet.request({ method: 'eth_unsubscribe', params: [id] }) }
      },
    },
  )

/** Follows blocks and a token's transfers with both libraries, into `window.seen`. */
window.start = async (address) => {
  const seen = { ethersBlocks: [], ethersAmounts: [], viemBlocks: [], viemAmounts: [] }
  const wallet = await window.discovered
  const ethers = new WalletSocket(wallet)
  await ethers.on('block', (number) => seen.ethersBlocks.push(number))
  await ethers.on({ address }, ({ data }) => seen.ethersAmounts.push(Number(data)))

  const viem = createPublicClient({ transport: walletTransport(wallet) })
  viem.watchBlockNumber({ poll: false, onBlockNumber: (number) => seen.viemBlocks.push(Number(number)) })
  const onLogs = (logs) => seen.viemAmounts.push(...logs.map(({ args }) => Number(args.value)))
  viem.watchContractEvent({ poll: false, address, abi: erc20Abi, eventName: 'Transfer', onLogs })
  window.seen = seen
}
