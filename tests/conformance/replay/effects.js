import { erc20Abi, maxUint256, parseAbi, parseEventLogs, zeroAddress } from 'viem'
import { account } from './traffic.js'

// Measures what a mined transaction did, from its receipt and the chain alone, without any of the wallet's code.

const permit2 = '0x000000000022d473030f116ddee9f6b43ac78ba3'
const permit2Abi = parseAbi([
  'function allowance(address owner, address token, address spender) view returns (uint160)',
  'event Approval(address indexed owner, address indexed token, address indexed spender, uint160, uint48)',
  'event Permit(address indexed owner, address indexed token, address indexed spender, uint160, uint48, uint48)',
])
const tokenAbi = parseAbi([
  'event Transfer(address indexed from, address indexed to, uint256 amount)',
  // WETH logs no transfer when it is unwrapped.
  'event Withdrawal(address indexed from, uint256 amount)',
])
const nftAbi = parseAbi([
  'event Transfer(address indexed from, address indexed to, uint256 indexed id)',
  'event TransferSingle(address indexed operator, address indexed from, address indexed to, uint256 id, uint256 amount)',
  'event TransferBatch(address indexed operator, address indexed from, address indexed to, uint256[] ids, uint256[] amounts)',
  'event Approval(address indexed owner, address indexed spender, uint256 indexed id)',
  'event ApprovalForAll(address indexed owner, address indexed spender, bool approved)',
])

const lower = (address) => address?.toLowerCase()
const eventsOf = (abi, logs, eventName) => parseEventLogs({ abi, logs, eventName })
const byAccount = ({ args }) => lower(args.owner) === account

function nftTransfers(logs) {
  return eventsOf(nftAbi, logs, ['Transfer', 'TransferSingle', 'TransferBatch']).flatMap(({ address, args }) => {
    const { operator, from, to, id, ids = [id], amount = 1n, amounts = [amount] } = args
    const collection = `${operator ? 'erc1155' : 'erc721'}:${address}`
    return ids.map((id, at) => ({
      asset: `${collection}/${id}`,
      from: lower(from),
      to: lower(to),
      amount: amounts[at],
    }))
  })
}

/** An operator's log does not say which standard its collection follows, so `assets` has both names. */
function nftGrants(logs) {
  return eventsOf(nftAbi, logs, ['Approval', 'ApprovalForAll'])
    .filter(byAccount)
    .filter(({ args }) => args.approved ?? args.spender !== zeroAddress)
    .map(({ address, args: { spender, id } }) =>
      id === undefined
        ? { assets: [`erc721:${address}`, `erc1155:${address}`], spender: lower(spender), amount: maxUint256 }
        : { assets: [`erc721:${address}/${id}`], spender: lower(spender), amount: 1n },
    )
}

/** The transaction must be alone in its block, because balances are read at that block and the one before. */
export function effectsOf(client, { blockNumber, logs, gasUsed, effectiveGasPrice }) {
  const fee = gasUsed * effectiveGasPrice
  const beforeAndAfter = (read) => Promise.all([read(blockNumber - 1n), read(blockNumber)])
  const readContract = (call) => beforeAndAfter((blockNumber) => client.readContract({ ...call, blockNumber }))
  const nfts = nftTransfers(logs)

  /** The holder's net gain, leaving out the fee. An NFT asset without an id counts its whole collection. */
  async function gain(asset, holder) {
    const [standard, address] = asset.split(':')
    if (standard === 'native') {
      const [before, after] = await beforeAndAfter((blockNumber) => client.getBalance({ address: holder, blockNumber }))
      return after - before + (holder === account ? fee : 0n)
    }
    if (standard === 'erc20') {
      const [before, after] = await readContract({ address, abi: erc20Abi, functionName: 'balanceOf', args: [holder] })
      return after - before
    }
    return nfts
      .filter((nft) => nft.asset === asset || nft.asset.startsWith(`${asset}/`))
      .reduce((total, { from, to, amount }) => total + BigInt((to === holder) - (from === holder)) * amount, 0n)
  }

  async function raisedAllowance({ asset, spender }) {
    const [standard, token] = asset.split(':')
    const call =
      standard === 'permit2'
        ? { address: permit2, abi: permit2Abi, args: [account, token, spender] }
        : { address: token, abi: erc20Abi, args: [account, spender] }
    const [before, after] = await readContract({ ...call, functionName: 'allowance' })
    return after > before ? [{ assets: [asset], spender: lower(spender), amount: after }] : []
  }

  /** Each allowance of the account that rose, among those that were logged and those in `expected`. */
  async function grants(expected) {
    const permit2Logs = logs.filter(({ address }) => address === permit2)
    const logged = [...eventsOf(erc20Abi, logs, 'Approval'), ...eventsOf(permit2Abi, permit2Logs)]
      .filter(byAccount)
      .map(({ address, args: { token, spender } }) => ({
        asset: token ? `permit2:${lower(token)}` : `erc20:${address}`,
        spender,
      }))
    const fungible = [...logged, ...expected.filter(({ asset }) => /^(erc20|permit2):/.test(asset))]
    return [...(await Promise.all(fungible.map(raisedAllowance))).flat(), ...nftGrants(logs)]
  }

  const tokens = eventsOf(tokenAbi, logs).map(({ address }) => `erc20:${address}`)
  return { fee, gain, grants, assets: ['native', ...tokens, ...nfts.map(({ asset }) => asset)] }
}
