import { type Address, type Hex, zeroAddress } from 'viem'
import { toAsset } from '../../action/asset.ts'
import { type CallContext, type CallDraft, type CallInput, decodersOf } from '../decoder.ts'
import { recipient, spender } from '../effects.ts'
import { field, numbered } from '../fields.ts'
import { maxInnerCalls, readEach, titleOfBatch } from '../nested.ts'
import { unknownParty } from '../parties.ts'
import { caution, danger, opaque, type Reading } from '../reading.ts'

/** MultiSend and MultiSendCallOnly, 1.1.1 to 1.5.0, from @safe-global/safe-deployments. */
const multiSends = new Set<string>([
  '0x8D29bE29923b68abfDD21e541b9374737B49cdAD',
  '0xA238CBeb142c10Ef7Ad8442C6D1f9E89e07e7761',
  '0x998739BFdAAdde7C933B942a68053933098f9EDa',
  '0x40A2aCCbd92BCA938b02010E17A5b8929b49130D',
  '0xA1dabEF33b3B82c7814B6D82A79e50F4AC44102B',
  '0x38869bf66a61cF6bDB996A6aE40D5853Fd43B526',
  '0x9641d764fc13c8B624c04430C7356C1C7C8102e2',
  '0x218543288004CD07832472D464648173c77D7eB7',
  '0xA83c336B20401Af773B6219BA5027174338D1836',
])

type Operation = { to: Address; value: bigint; data: Hex; operation: bigint | number }

async function readOperation(
  { to, value, data, operation }: Operation,
  sender: Address | undefined,
  context: CallContext,
): Promise<Reading> {
  if (operation > 1) throw opaque(`The operation ${operation} is neither a call nor a delegatecall.`)
  const call = { account: sender, target: to, value, calldata: data }
  if (Number(operation) === 0) return context.inner(call)
  // A delegatecall carries no value.
  const reading = await context.inner({ ...call, value: 0n, delegated: true })
  const warning = multiSends.has(to)
    ? caution(
        "This is a delegatecall to Safe's own MultiSend, the usual way to run several calls. It acts as the Safe for those calls.",
      )
    : danger(
        'This is a delegatecall, which gives another contract full control of the Safe. It can take everything or replace the owners, whatever is listed here.',
      )
  return {
    ...reading,
    delegated: true,
    fields: [...reading.fields, ...(value > 0n ? [field.amount('Value, which is not sent', 'native', value)] : [])],
    cautions: [warning, ...reading.cautions],
  }
}

const operationField = ({ operation }: Operation) =>
  field.text('Operation', Number(operation) === 0 ? 'Call' : 'Delegatecall')

export type SafeTransaction = Operation & {
  safeTxGas: bigint
  baseGas: bigint
  gasPrice: bigint
  gasToken: Address
  refundReceiver: Address
}

/** Reads a Safe transaction, either as a SafeTx message to sign or as the arguments of execTransaction. */
export async function readSafeTransaction(transaction: SafeTransaction, safe: Address, context: CallContext) {
  const { safeTxGas, baseGas, gasPrice, gasToken, refundReceiver } = transaction
  const inner = await readOperation(transaction, safe, context)
  const asset = gasToken === zeroAddress ? 'native' : toAsset('erc20', gasToken)
  const refunds = gasPrice > 0n
  const payee = refundReceiver === zeroAddress ? 'whoever sends the transaction' : refundReceiver
  const refund = `The Safe also pays a gas refund to ${payee}, at a price and with a base gas that the requester chose.`
  return {
    fields: [
      operationField(transaction),
      field.text('Gas for the call', safeTxGas),
      field.text('Base gas', baseGas),
      field.amount('Refund for each unit of gas', asset, gasPrice),
      field.address('Refund token', gasToken),
      field.address('Refund receiver', refundReceiver),
    ],
    summary: refunds
      ? [
          field.amount('Gas refund, for each unit of gas at most', asset, gasPrice),
          field.amount('Gas refund, fixed part at most', asset, baseGas * gasPrice),
        ]
      : [],
    beneficiaries:
      refunds && refundReceiver !== zeroAddress ? [{ ...recipient(refundReceiver), label: 'Refund receiver' }] : [],
    cautions: refunds ? [danger(refund)] : [],
    children: [{ ...inner, mayFail: refunds || safeTxGas > 0n }],
  }
}

/** Each call is packed as a 1-byte operation, a 20-byte address, a 32-byte value, a 32-byte length and the data. */
function unpack(packed: Hex, { checksum }: CallContext): Operation[] {
  const operations: Operation[] = []
  for (let at = 2; at < packed.length; ) {
    const take = (bytes: number): Hex => {
      if (at + 2 * bytes > packed.length) throw opaque('The list of calls for MultiSend ends in the middle of a call.')
      at += 2 * bytes
      return `0x${packed.slice(at - 2 * bytes, at)}`
    }
    if (operations.length === maxInnerCalls) throw opaque(`This wraps more than ${maxInnerCalls} calls.`)
    operations.push({
      operation: Number(take(1)),
      to: checksum(take(20)),
      value: BigInt(take(32)),
      data: take(Number(take(32))),
    })
  }
  return operations
}

async function multiSend({ packed }: { packed: Hex }, call: CallInput, context: CallContext): Promise<CallDraft> {
  const operations = unpack(packed, context)
  const sender = call.delegated ? call.account : call.target
  const children = await readEach(operations, (operation) => readOperation(operation, sender, context))
  return {
    intent: titleOfBatch(children),
    payment: operations.some(({ value }) => value > 0n) ? { label: 'Value sent', exact: true } : undefined,
    fields: numbered(operations, (operation) => [operationField(operation)]),
    children,
  }
}

type OwnerChange = { added?: Address; removed?: Address; previous?: Address; threshold?: bigint }

const changeOwners =
  (intent: string) =>
  ({ added, removed, previous, threshold }: OwnerChange): CallDraft => {
    const summary = [
      ...(removed ? [field.address('Removed owner', removed)] : []),
      ...(threshold === undefined ? [] : [field.text('Signatures needed', threshold)]),
    ]
    return {
      intent,
      summary,
      fields: [
        ...(added ? [field.address('New owner', added)] : []),
        ...summary,
        ...(previous ? [field.address('Listed after', previous)] : []),
      ],
      beneficiaries: added ? [{ ...spender(added), label: 'New owner' }] : [],
      cautions: [danger('This changes who controls the Safe.')],
    }
  }

/** Sets a module, a guard or a fallback handler. The zero address removes it. */
const setExtension =
  (kind: string, power: string) =>
  ({ extension }: { extension: Address }): CallDraft => {
    const fields = [field.address('Address', extension)]
    if (extension === zeroAddress)
      return { intent: `Remove the ${kind}`, fields, cautions: [caution(`This removes the Safe's ${kind}.`)] }
    return {
      intent: `Set a ${kind}`,
      fields,
      beneficiaries: [{ ...spender(extension), label: `New ${kind}` }],
      cautions: [danger(`A ${kind} ${power}.`)],
    }
  }

const decoder = decodersOf('Safe')

export const safe = [
  decoder(
    'execTransaction(address to, uint256 value, bytes data, uint8 operation, uint256 safeTxGas, uint256 baseGas, uint256 gasPrice, address gasToken, address refundReceiver, bytes signatures)',
    async ({ signatures, ...transaction }, { target }, context) => {
      const draft = await readSafeTransaction(transaction, target, context)
      return {
        ...draft,
        intent: 'Execute a Safe transaction',
        payment: { label: 'Paid into the Safe', exact: true },
        fields: [...draft.fields, field.bytes("Owners' signatures", signatures)],
      }
    },
  ),
  decoder(
    'setup(address[] owners, uint256 threshold, address to, bytes data, address handler, address feeToken, uint256 fee, address payee)',
    async ({ owners, threshold, to, data, handler, feeToken, fee, payee }, { target }, context) => ({
      intent: 'Set up a Safe',
      fields: [
        ...numbered(owners, (owner) => [field.address('Owner', owner)]),
        field.text('Signatures needed', threshold),
        field.address('Set-up contract', to),
        field.address('Fallback handler', handler),
        field.address('Fee token', feeToken),
        field.text('Fee', fee),
        field.address('Fee receiver', payee),
      ],
      unexplained: to === zeroAddress && data !== '0x' ? [field.bytes('Data that is not used', data)] : [],
      beneficiaries: [
        ...owners.map((owner) => ({ ...spender(owner), label: 'Owner' })),
        ...(handler === zeroAddress ? [] : [{ ...unknownParty(handler), label: 'Fallback handler' }]),
        ...(fee === 0n || payee === zeroAddress ? [] : [{ ...recipient(payee), label: 'Fee receiver' }]),
      ],
      // A new Safe runs its set-up contract by delegatecall, which an ERC-7730 descriptor cannot express.
      children: to === zeroAddress ? [] : [await readOperation({ to, value: 0n, data, operation: 1 }, target, context)],
    }),
  ),
  decodersOf('MultiSend')('multiSend(bytes packed)', multiSend),
  decoder('addOwnerWithThreshold(address added, uint256 threshold)', changeOwners('Add an owner')),
  decoder('removeOwner(address previous, address removed, uint256 threshold)', changeOwners('Remove an owner')),
  decoder('swapOwner(address previous, address removed, address added)', changeOwners('Replace an owner')),
  decoder('changeThreshold(uint256 threshold)', changeOwners('Change the signatures needed')),
  decoder(
    'enableModule(address extension)',
    setExtension('module', 'can move everything in the Safe, with no signature from its owners'),
  ),
  decoder('setGuard(address extension)', setExtension('guard', 'can block every later transaction of the Safe')),
  decoder(
    'setFallbackHandler(address extension)',
    setExtension('fallback handler', 'can vouch for signatures in the name of the Safe'),
  ),
  decoder('disableModule(address previous, address removed)', ({ previous, removed }) => ({
    intent: 'Remove a module',
    summary: [field.address('Module', removed)],
    fields: [field.address('Module', removed), field.address('Listed after', previous)],
  })),
]
