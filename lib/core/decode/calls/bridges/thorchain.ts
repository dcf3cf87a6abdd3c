import { type Address, isAddress } from 'viem'
import { chainWithId, type Destination, nonEvm } from '../../chain-names.ts'
import { caution } from '../../reading.ts'
import { routesAt } from '../trade/route.ts'
import { spend, type Trade } from '../trade/trade.ts'

const router = routesAt('THORChain', {
  name: 'THORChain Router',
  at: { 1: ['0xD37BbE5744D730a1d98d8DC97c42F0Ca46aD7146'] },
})

const chains = new Map<string | undefined, Destination>([
  ['BTC', nonEvm('Bitcoin')],
  ['ETH', chainWithId(1)],
  ['BSC', chainWithId(56)],
  ['BASE', chainWithId(8453)],
  ['AVAX', chainWithId(43114)],
])

const anyVault = caution(
  "The router pays any vault that the call names. Countersign cannot tell if this one is THORChain's.",
)

/** A swap's memo is `=:CHAIN.ASSET:RECIPIENT:…`, with a refund address after a slash in the recipient. */
function deposit({
  vault,
  token,
  amount,
  memo,
}: {
  vault: Address
  token: Address
  amount: bigint
  memo: string
}): Trade {
  const [, asset = '', payee] = /^(?:=|s|swap):([^:]*):([^:/]+)/i.exec(memo) ?? []
  const chain = chains.get(/^(\w+)\./.exec(asset.toUpperCase())?.[1])
  const to = payee && chain?.id && isAddress(payee, { strict: false }) ? payee : payee && { text: payee }
  return {
    intent: to ? undefined : 'Deposit to THORChain',
    spends: [spend(token, amount, 'route')],
    delivery: { chain, to: to || undefined },
    parties: [{ role: 'unknown', address: vault, label: 'Paid to the vault' }],
    cautions: [anyVault],
  }
}

const terms = 'address vault, address token, uint256 amount, string memo'

export const thorchain = [
  router(`depositWithExpiry(${terms}, uint256 expiry)`, deposit),
  router(`deposit(${terms})`, deposit),
]
