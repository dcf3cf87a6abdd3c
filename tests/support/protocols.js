import { createRequire } from 'node:module'
import {
  encodeDeployData,
  encodeFunctionData,
  getAddress,
  keccak256,
  maxUint256,
  parseEventLogs,
  toHex,
  zeroAddress,
} from 'viem'
import { artifact } from './artifacts.js'
import { ether, usdc } from './calls.js'
import { installPermit2 } from './permit2.js'

// Uniswap V3 and V4, the Universal Router and Safe, each from its makers' own build.

const require = createRequire(import.meta.url)
const hardhat = (name, folder, contract) => require(`${name}/${folder}/${contract}.sol/${contract}.json`)

function foundry(contract) {
  const { abi, bytecode } = require(`@uniswap/v4-periphery/foundry-out/${contract}.sol/${contract}.default.json`)
  return { abi, bytecode: bytecode.object }
}

export async function deployBuilt(chain, { abi, bytecode }, args = []) {
  const data = encodeDeployData({ abi, bytecode, args })
  const { contractAddress } = await chain.send({ from: chain.deployer, data, gas: toHex(15e6) })
  return { address: getAddress(contractAddress), abi }
}

const write = (chain, { address, abi }, name, args, value) =>
  chain.send({ ...chain.call(address, abi, name, args, value), from: chain.deployer, gas: toHex(15e6) })

const allowAll = (chain, token, spender) =>
  write(chain, { address: token, abi: chain.abis.token }, 'approve', [spender, maxUint256])
const priceOf = (amount0, amount1) => BigInt(Math.sqrt(Number(amount1) / Number(amount0)) * 2 ** 96)
const fullRange = [-887_220, 887_220]

/** A USDC/WETH pool at 2,400 to 1, with a fee of 0.3%. */
export async function installV3(chain) {
  const { usdc: usd, weth } = chain.addresses
  const periphery = (contract) => hardhat('@uniswap/v3-periphery', 'artifacts/contracts', contract)
  const factory = await deployBuilt(chain, hardhat('@uniswap/v3-core', 'artifacts/contracts', 'UniswapV3Factory'))
  const router = await deployBuilt(chain, periphery('SwapRouter'), [factory.address, weth])
  const positions = await deployBuilt(chain, periphery('NonfungiblePositionManager'), [
    factory.address,
    weth,
    zeroAddress,
  ])
  const sides = [
    [usd, usdc(2_400_000)],
    [weth, ether(1000)],
  ].sort(([a], [b]) => (BigInt(a) < BigInt(b) ? -1 : 1))
  const [tokens, amounts] = [sides.map(([token]) => token), sides.map(([, amount]) => amount)]
  await allowAll(chain, usd, positions.address)
  await write(chain, positions, 'createAndInitializePoolIfNecessary', [...tokens, 3000, priceOf(...amounts)])
  await write(
    chain,
    positions,
    'mint',
    [[...tokens, 3000, ...fullRange, ...amounts, 0n, 0n, chain.deployer, maxUint256]],
    ether(1000),
  )
  return { factory, router, positions }
}

/** An ETH/USDC pool on the same terms. */
async function installV4(chain) {
  const manager = await deployBuilt(chain, foundry('PoolManager'), [chain.deployer])
  const provider = await deployBuilt(chain, foundry('PoolModifyLiquidityTest'), [manager.address])
  const key = [zeroAddress, chain.addresses.usdc, 3000, 60, zeroAddress]
  const liquidity = BigInt(Math.floor(Math.sqrt(Number(ether(1000) * usdc(2_400_000)))))
  await allowAll(chain, chain.addresses.usdc, provider.address)
  await write(chain, manager, 'initialize', [key, priceOf(ether(1000), usdc(2_400_000))])
  await write(
    chain,
    provider,
    'modifyLiquidity',
    [key, [...fullRange, liquidity, toHex(0, { size: 32 })], '0x'],
    ether(1001),
  )
  return { manager, key }
}

/** Needs `permit2ChainOptions`. */
export async function installV4Positions(chain) {
  const [permit2, { manager, key }] = [await installPermit2(chain), await installV4(chain)]
  const { abi, bytecode } = require('@uniswap/v4-periphery/foundry-out/PositionManager.sol/PositionManager.json')
  const settings = [manager.address, permit2.address, 300_000n, zeroAddress, chain.addresses.weth]
  return { permit2, poolKey: key, positions: await deployBuilt(chain, { abi, bytecode: bytecode.object }, settings) }
}

/** Needs `permit2ChainOptions`. The router reaches the V2, V3 and V4 pools. */
export async function installUniversalRouter(chain) {
  const [permit2, v3, v4] = [await installPermit2(chain), await installV3(chain), await installV4(chain)]
  const pair = `0x${require('@uniswap/v2-core/build/UniswapV2Pair.json').bytecode}`
  const pool = hardhat('@uniswap/v3-core', 'artifacts/contracts', 'UniswapV3Pool').bytecode
  const { weth, factory } = chain.addresses
  const settings = [
    permit2.address,
    weth,
    factory,
    v3.factory.address,
    keccak256(pair),
    keccak256(pool),
    v4.manager.address,
  ]
  const built = hardhat('@uniswap/universal-router', 'artifacts/contracts', 'UniversalRouter')
  const router = await deployBuilt(chain, built, [[...settings, zeroAddress, zeroAddress, zeroAddress]])
  return { router, permit2, poolKey: v4.key }
}

/** A Safe that holds 10,000 USDC and 10 ETH, and MultiSend. */
export async function installSafe(chain, owners, threshold) {
  const deploy = (folder, contract) =>
    deployBuilt(chain, hardhat('@safe-global/safe-smart-account', `build/artifacts/contracts${folder}`, contract))
  const singleton = await deploy('', 'Safe')
  const factory = await deploy('/proxies', 'SafeProxyFactory')
  const multiSend = await deploy('/libraries', 'MultiSend')
  const args = [owners, threshold, zeroAddress, '0x', zeroAddress, zeroAddress, 0n, zeroAddress]
  const setup = encodeFunctionData({ abi: singleton.abi, functionName: 'setup', args })
  const { logs } = await write(chain, factory, 'createProxyWithNonce', [singleton.address, setup, 0n])
  const [
    {
      args: { proxy: address },
    },
  ] = parseEventLogs({ abi: factory.abi, logs, eventName: 'ProxyCreation' })
  await write(chain, { address: chain.addresses.usdc, abi: artifact('Token').abi }, 'mint', [address, usdc(10_000)])
  await chain.send({ from: chain.deployer, to: address, value: toHex(ether(10)) })
  const read = (functionName, args) =>
    chain.publicClient.readContract({ address, abi: singleton.abi, functionName, args })
  return { address, read, multiSend: multiSend.address }
}

/** Helpers for a test that sends through the wallet. */
export function sending({ wallet, dapp, chain }) {
  const [from] = chain.accounts
  const request = (to, data, value = 0n) => dapp.send({ from, to, data, value: toHex(value) })
  return {
    request,
    name: (address, name) => wallet.addAddress({ chain_id: chain.id, address, name }),
    /** Approves the card and waits for success. `look` gets the window first. Gives the card. */
    async mine(to, data, { value, look } = {}) {
      const outcome = request(to, data, value)
      const review = await Promise.race([wallet.nextReview(), outcome])
      await look?.(review.page)
      await review.approve()
      const { status } = await chain.receipt(await outcome)
      if (status !== 'success') throw new Error(`The transaction for "${review.card.title}" reverted`)
      return review.card
    },
  }
}

/** The first row with this label. */
export const shown = (card, label) => card.rows.find((row) => row.label === label)?.value
export const treeOf = (page) =>
  page
    .locator('[data-call]')
    .allTextContents()
    .then((titles) => titles.map((title) => title.trim()))
