import {
  createPublicClient,
  createTestClient,
  createWalletClient,
  custom,
  encodeDeployData,
  erc20Abi,
  getAddress,
  http,
  maxUint256,
  toHex,
} from 'viem'
import { startAnvil } from './anvil.js'
import { artifact, compileOnce } from './artifacts.js'
import { callBuilders, ether, usdc } from './calls.js'
import { waitForReceipt } from './receipt.js'

function connect({ id, url }) {
  const { request } = http(url, { retryCount: 0 })({})
  const staged = new Set()
  async function rpc(method, params = []) {
    const result = await request({ method, params })
    if (method === 'eth_sendTransaction' || method === 'eth_sendRawTransaction') staged.add(result)
    return result
  }
  const config = {
    chain: {
      id,
      name: 'Anvil',
      nativeCurrency: { name: 'Ether', symbol: 'ETH', decimals: 18 },
      rpcUrls: { default: { http: [url] } },
    },
    transport: custom({ request: ({ method, params }) => rpc(method, params) }, { retryCount: 0 }),
    pollingInterval: 10,
    cacheTime: 0,
  }
  return {
    rpc,
    staged,
    publicClient: createPublicClient(config),
    walletClient: createWalletClient(config),
    testClient: createTestClient({ ...config, mode: 'anvil' }),
  }
}

/** Account 9 does all the work, so that the others keep nonce 0 and the addresses are the same on every chain. */
async function deployUniswap({ deploy, send }, deployer, holders) {
  const weth = await deploy('WETH9')
  const factory = await deploy('UniswapV2Factory', [deployer])
  const router = await deploy('UniswapV2Router02', [factory.address, weth.address])
  const usd = await deploy('Token', ['USD Coin', 'USDC', 6])
  const dai = await deploy('Token', ['Dai Stablecoin', 'DAI', 18])

  const { call } = callBuilders({ accounts: [deployer] })
  const write = ({ address, abi }, name, args, value) =>
    send({ ...call(address, abi, name, args, value), gas: toHex(5e6) })
  for (const [token, units] of [
    [usd, usdc],
    [dai, ether],
  ]) {
    await write(token, 'mint', [deployer, units(100_000_000)])
    await write(token, 'approve', [router.address, maxUint256])
    for (const holder of holders) await write(token, 'mint', [holder, units(100_000)])
  }
  const anyPrice = [0n, 0n, deployer, maxUint256]
  await write(router, 'addLiquidityETH', [usd.address, usdc(2_400_000), ...anyPrice], ether(1000))
  await write(router, 'addLiquidity', [dai.address, usd.address, ether(1_000_000), usdc(1_000_000), ...anyPrice])

  return {
    addresses: {
      weth: weth.address,
      factory: factory.address,
      router: router.address,
      usdc: usd.address,
      dai: dai.address,
    },
    abis: { weth: weth.abi, factory: factory.abi, router: router.abi, token: usd.abi },
  }
}

async function furnish(anvil) {
  const { rpc, staged, ...clients } = connect(anvil)
  const { publicClient } = clients
  const accounts = (await rpc('eth_accounts')).map((account) => getAddress(account))
  const deployer = accounts[9]
  const receipt = (hash) => waitForReceipt(publicClient, hash)

  /** Anvil's own limit is exact, and a Uniswap pair needs more gas if the clock ticks before the block is mined. */
  const gasWithRoom = async (transaction) => toHex((BigInt(await rpc('eth_estimateGas', [transaction])) * 3n) / 2n)

  /** Sends behind the wallet's back, from one of anvil's accounts, and waits for success. */
  async function send(transaction) {
    const gas = transaction.gas ?? (transaction.data && (await gasWithRoom(transaction)))
    const mined = await receipt(await rpc('eth_sendTransaction', [{ ...transaction, gas }]))
    if (mined.status !== 'success') throw new Error(`Transaction ${mined.transactionHash} reverted`)
    return mined
  }

  async function deploy(name, args = [], value = 0n) {
    const { abi, bytecode } = artifact(name)
    const data = encodeDeployData({ abi, bytecode, args })
    const { contractAddress } = await send({ from: deployer, data, value: toHex(value), gas: toHex(15e6) })
    return { address: getAddress(contractAddress), abi }
  }

  const { addresses, abis } = await deployUniswap({ deploy, send }, deployer, accounts.slice(0, 2))
  const furnishedAt = await publicClient.getBlockNumber()
  const readToken = (address, functionName, args) =>
    publicClient.readContract({ address, abi: erc20Abi, functionName, args })
  const names = { router: 'Uniswap V2 Router', usdc: 'USDC', dai: 'DAI', weth: 'WETH' }

  return {
    ...anvil,
    ...clients,
    ...callBuilders({ accounts, addresses, abis, publicClient }),
    accounts,
    deployer,
    addresses,
    abis,
    addressBook: Object.entries(names).map(([key, name]) => ({ chain_id: anvil.id, address: addresses[key], name })),
    rpc,
    send,
    deploy,
    receipt,
    mine: (blocks = 1) => rpc('anvil_mine', [toHex(blocks)]),
    setAutomine: (on) => rpc('evm_setAutomine', [on]),
    balanceOf: (token, holder = accounts[0]) => readToken(token, 'balanceOf', [holder]),
    allowance: (token, spender = addresses.router, owner = accounts[0]) =>
      readToken(token, 'allowance', [owner, spender]),

    /** The hashes of all transactions, mined or waiting, that did not come through this object. */
    async sent() {
      // The pool is read first: a transaction that is mined meanwhile is then seen twice, rather than never.
      const { pending, queued } = await rpc('txpool_content')
      const pooled = [pending, queued].flatMap(Object.values).flatMap(Object.values)
      const mined = []
      for (let blockNumber = await publicClient.getBlockNumber(); blockNumber > furnishedAt; blockNumber--) {
        mined.unshift(...(await publicClient.getBlock({ blockNumber })).transactions)
      }
      return [...new Set([...mined, ...pooled.map(({ hash }) => hash)])].filter((hash) => !staged.has(hash))
    },
  }
}

/**
 * Anvil with Uniswap V2, USDC/WETH (2,400 to 1) and DAI/USDC pools, and 100,000 USDC and DAI each for accounts 0 and 1.
 * Takes the options of `startAnvil`. For timed blocks, call `rpc('evm_setIntervalMining', [1])` afterwards.
 */
export async function startChain(options) {
  // A first compilation blocks Node for longer than a request to another starting chain would wait.
  compileOnce()
  const anvil = await startAnvil(options)
  try {
    return await furnish(anvil)
  } catch (error) {
    await anvil.stop()
    throw error
  }
}
