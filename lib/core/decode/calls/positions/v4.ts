import { type Hex, hexToBytes, numberToHex, parseAbiParameters } from 'viem'
import { decodeCanonical } from '../../abi.ts'
import { decodersAt, decodersWherePresent, type Read } from '../../decoder.ts'
import { field, trailingFields } from '../../fields.ts'
import type { KnownContract } from '../../known-contract.ts'
import { builtInSource, danger, OtherContract, type Reading } from '../../reading.ts'
import { callSelf } from '../multicall.ts'
import { signedPermit, submitPermit } from '../permit2.ts'
import { Ledger } from '../router/ledger.ts'
import { readStep } from '../router/steps.ts'
import { poolKey } from '../router/v4.ts'
import { zipped } from '../shared.ts'
import { openPool } from '../universal-router.ts'
import { changeIsLeft, intentOf, readPosition, withoutRepeats } from './position.ts'
import { type Plan, positionActions } from './v4-actions.ts'

const manager: KnownContract = {
  name: 'Uniswap V4 Positions',
  at: {
    1: ['0xbD216513d74C8cf14cf4747E6AaA6420FF64ee9e'],
    10: ['0x3C3Ea4B57a46241e54610e5f022E5c45859A1017'],
    137: ['0x1Ec2eBf4F37E7363FDfe3551602425af0B3ceef9'],
    8453: ['0x7C5f5A4bBd8fD63184577525326123B519429bDc'],
    42161: ['0xd88F38F930b7952f2DB2432Cb002E7abbF3dD869'],
    11155111: ['0x429ba70129df741B2Ca2a85BC3A2a3328e5c09b4'],
  },
}

const protocol = 'V4 positions'
const encodedPlan = parseAbiParameters('bytes actions, bytes[] inputs')
const getter = { signature: 'getPoolAndPositionInfo(uint256)', first: 0 }

/** The actions whose first word is a position's id. */
const onPosition = [0, 1, 3, 4]

const modify: Read<{ unlockData: Hex; deadline: bigint }> = async ({ unlockData, deadline }, call, context) => {
  const decoded = decodeCanonical(encodedPlan, unlockData, context.checksum)
  if (!decoded) throw new OtherContract(`The actions for ${call.target} are not canonically encoded.`)
  const [actions, inputs] = decoded.values as [Hex, Hex[]]
  const ledger = new Ledger(call, context.checksum, { source: builtInSource(protocol), isLocked: true })
  const plan: Plan = {
    ledger,
    highlights: [],
    balances: new Map(),
    limits: [],
    unswept: new Set(),
    isOpenEnded: false,
    usesValue: false,
    refundsValue: false,
  }
  const children: Reading[] = []
  for (const [code, input] of zipped([...hexToBytes(actions)], inputs)) {
    const step = positionActions[code]
    if (!step)
      throw new OtherContract(
        `Countersign cannot read the action ${numberToHex(code, { size: 1 })} for ${call.target}.`,
      )
    const id = onPosition.includes(code) && input.length >= 66 ? BigInt(input.slice(0, 66)) : undefined
    const position = id === undefined ? {} : await readPosition(context, call.target, id, getter)
    children.push(readStep(step, input, ledger, { plan, position }))
  }
  return {
    intent: intentOf(children),
    payment: plan.usesValue || plan.refundsValue ? { label: 'Value sent', exact: true } : undefined,
    summary: withoutRepeats(plan.highlights),
    fields: [field.bytes('Actions', actions), field.deadline('Deadline', deadline)],
    unexplained: trailingFields(decoded.trailing),
    limits: plan.isOpenEnded ? [] : plan.limits,
    cautions: [
      ...(plan.unswept.size > 0 ? [danger('This leaves tokens in the contract, where anyone can take them.')] : []),
      ...(call.value > 0n && plan.usesValue && !plan.refundsValue ? [changeIsLeft] : []),
    ],
    children,
  }
}

const known = decodersAt(protocol, manager)

export const v4Positions = [
  decodersWherePresent(protocol)('modifyLiquidities(bytes unlockData, uint256 deadline)', modify),
  known(`initializePool(${poolKey}, uint160 price)`, openPool),
  // The position manager passes these on to Permit2.
  known(`permit(address owner, ${signedPermit('')})`, submitPermit),
  known(`permitBatch(address owner, ${signedPermit('[]')})`, submitPermit),
  known('multicall(bytes[] calls)', async (args, call, context) => {
    const draft = await callSelf(args, call, context)
    return draft.children ? { ...draft, intent: intentOf(draft.children) } : draft
  }),
]
