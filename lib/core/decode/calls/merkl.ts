import { type Address, type Hex, zeroAddress } from 'viem'
import { toAsset } from '../../action/asset.ts'
import { decodersAt, type Read } from '../decoder.ts'
import { recipient } from '../effects.ts'
import { field, numbered } from '../fields.ts'
import { onChains } from '../known-contract.ts'
import { caution, danger, distinct } from '../reading.ts'
import { goesElsewhere, rawFields, zipped } from './shared.ts'

const decoder = decodersAt('Merkl', {
  name: 'Merkl Distributor',
  at: onChains([1, 10, 137, 8453, 42161], '0x3Ef3D8bA38EBe18DB133cEc108f4D14CE00Dd9Ae'),
})

type Claim = {
  users: readonly Address[]
  tokens: readonly Address[]
  totals: readonly bigint[]
  proofs: readonly (readonly Hex[])[]
  recipients?: readonly Address[]
  data?: readonly Hex[]
}

/** Each amount is all that was ever earned, of which only the unclaimed part is paid. So it is no limit. */
const claim: Read<Claim> = ({ users, tokens, totals, proofs, recipients = [], data = [] }, { account }) => {
  const payees = [
    ...new Set(users.map((user, at) => (BigInt(recipients[at] ?? 0) ? (recipients[at] as Address) : user))),
  ]
  return {
    intent: 'Claim rewards',
    fields: [
      ...numbered(users, (user) => [field.address('Earned by', user)]),
      ...numbered(zipped(tokens, totals), ([token, total]) => [
        field.amount('Earned in all', toAsset('erc20', token), total),
      ]),
      ...numbered(recipients, (to) => [field.address('Recipient', to)]),
      ...rawFields('proofs', proofs),
    ],
    unexplained: numbered(data, (hex) => (hex === '0x' ? [] : [field.bytes('Data for the recipient', hex)])),
    beneficiaries: payees.map(recipient),
    cautions: distinct(payees.flatMap((to) => goesElsewhere('Rewards go', to, account))),
  }
}

const claimed = 'address[] users, address[] tokens, uint256[] totals, bytes32[][] proofs'

export const merkl = [
  decoder(`claim(${claimed})`, claim),
  decoder(`claimWithRecipient(${claimed}, address[] recipients, bytes[] data)`, claim),

  decoder('toggleOperator(address user, address operator)', ({ user, operator }) => ({
    intent: 'Switch who may claim for you',
    fields: [field.address('Earned by', user), field.address('Operator', operator)],
    beneficiaries: operator === zeroAddress ? [] : [{ role: 'spender', address: operator, label: 'Operator' }],
    cautions: [
      caution(
        `This lets ${operator === zeroAddress ? 'anyone' : operator} claim your rewards for you, or ends that if it is allowed already.`,
      ),
    ],
  })),

  decoder('setClaimRecipient(address to, address token)', ({ to, token }, { account }) => {
    const isOwn = to === zeroAddress || to === account
    const summary = [
      token === zeroAddress ? field.text('Token', 'Every token') : field.asset('Token', toAsset('erc20', token)),
    ]
    return {
      intent: 'Choose who gets your rewards',
      summary,
      fields: [...summary, field.address('Recipient', to)],
      beneficiaries: isOwn ? [] : [{ role: 'spender', address: to, label: 'Gets your rewards' }],
      cautions: isOwn ? [] : [danger(`From here on, the rewards that you claim go to ${to}.`)],
    }
  }),
]
