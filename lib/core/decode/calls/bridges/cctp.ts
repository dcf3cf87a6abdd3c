import type { Address, Hex } from 'viem'
import { chainNumbered, nonEvm, solana } from '../../chain-names.ts'
import type { CallContext } from '../../decoder.ts'
import { onChains } from '../../known-contract.ts'
import { lowAddress, mainChains, routesAt } from '../trade/route.ts'
import { assetAt, spend, type Trade } from '../trade/trade.ts'

const v1 = routesAt('Circle CCTP', {
  name: 'Circle CCTP TokenMessenger',
  at: {
    1: ['0xBd3fa81B58Ba92a82136038B25aDec7066af3155'],
    10: ['0x2B4069517957735bE00ceE0fadAE88a26365528f'],
    137: ['0x9daF8c91AEFAE50b9c0E69629D3F6Ca40cA3B3FE'],
    8453: ['0x1682Ae6375C4E4A97e4B583BC394c861A46D8962'],
    42161: ['0x19330d10D9Cc8751218eaf51E8885D058642E08A'],
  },
})

const v2 = routesAt('Circle CCTP', {
  name: 'Circle CCTP TokenMessenger V2',
  at: onChains(mainChains, '0x28b5a0e9C621a5BadaA536219b3a228C8168cf5d'),
})

export const cctpDomain = chainNumbered('CCTP domain', {
  ...{ 0: 1, 1: 43114, 2: 10, 3: 42161, 6: 8453, 7: 137, 10: 130, 11: 59144, 13: 146, 14: 480, 15: 143 },
  ...{ 16: 1329, 19: 999, 21: 57073, 33: 9745, 4: nonEvm('Noble'), 5: solana, 8: nonEvm('Sui'), 9: nonEvm('Aptos') },
})

type Burn = { amount: bigint; domain: number; to: Hex; token: Address; caller?: Hex; maxFee?: bigint; hook?: Hex }

function burn(
  { amount, domain, to, token, caller = '0x0', maxFee = 0n, hook = '0x' }: Burn,
  _: unknown,
  context: CallContext,
): Trade {
  const bridged = { asset: assetAt(token), amount }
  return {
    spends: [spend(token, amount, 'route')],
    delivery: { chain: cctpDomain(domain), to, bridged, fee: maxFee, runsCall: hook !== '0x' },
    parties: [{ role: 'unknown', address: lowAddress(caller, context), label: 'Can be completed only by' }],
  }
}

const terms = 'uint256 amount, uint32 domain, bytes32 to, address token'
const fast = `${terms}, bytes32 caller, uint256 maxFee, uint32 minFinality` as const

export const cctp = [
  v1(`depositForBurn(${terms})`, burn),
  v1(`depositForBurnWithCaller(${terms}, bytes32 caller)`, burn),
  v2(`depositForBurn(${fast})`, burn),
  v2(`depositForBurnWithHook(${fast}, bytes hook)`, burn),
]
