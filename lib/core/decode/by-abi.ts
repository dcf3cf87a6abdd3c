import { type Address, checksumAddress, maxUint256, slice, toFunctionSignature, zeroAddress } from 'viem'
import type { Checksum } from './abi.ts'
import { type CallContext, type CallInput, complete } from './decoder.ts'
import { beneficiaryNamed, limitNamed, mentionsBridging, namesDestinationChain, notSimulated } from './names.ts'
import { partiesAmong } from './parties.ts'
import {
  type Beneficiary,
  caution,
  type Field,
  isUnverified,
  type LooseLimit,
  type NamedFunction,
  noCode,
  notCanonical,
  type Reading,
} from './reading.ts'
import { asField, decodeTree, integerOf, isUnexplained, leafNodes, type Node, rawValue } from './value-tree.ts'

const maxSummary = 12

const isVague = (name: string) => /^#|^_?(account|user|owner|who|addr(ess)?)_?$/i.test(name)

function beneficiariesIn(argument: Node, account: Address | undefined): Beneficiary[] {
  const [name, value] = [argument.name, rawValue(argument)]
  // Bridges pad a receiver to 32 bytes, or pass it as 20.
  const padded = value.type === 'bytes' && /^0x(?:0{24})?(.{40})$/.exec(value.hex)?.[1]
  if (padded) return beneficiaryNamed(name, checksumAddress(`0x${padded}`))
  if (value.type !== 'address' || value.address === zeroAddress) return []
  // An address with no name or a vague one could be a beneficiary, so it is treated as one.
  if (isVague(name) && value.address === account) return []
  return isVague(name)
    ? [{ role: 'recipient', address: value.address, label: 'Address in the call', isGuess: true }]
    : beneficiaryNamed(name, value.address)
}

/** A number of ten digits under such a name is in Unix seconds, and a shorter one is a duration or a block. */
const isTime = (name: string, value: bigint) =>
  /deadline$|expir(y|ation)(time)?$/i.test(name) && /^\d{10}$/.test(`${value}`)

function argumentField(argument: Node): Field {
  const [field, integer] = [asField(argument), integerOf(argument)]
  const label = field.label.replace(/^#/, 'Argument ')
  if (integer && isTime(argument.name, integer)) return { label, value: { type: 'time', seconds: integer } }
  if (integer === maxUint256)
    return { ...field, label, value: { type: 'text', text: '2^256 − 1, which often means “all”' } }
  return { ...field, label, ...(field.value.type === 'address' && isVague(argument.name) && { role: 'party' }) }
}

function limitsIn(argument: Node): LooseLimit[] {
  const [kind, amount] = [limitNamed(argument.name), integerOf(argument)]
  return kind && amount !== undefined ? [{ kind, amount, basis: 'guess' }] : []
}

/** Returns undefined unless the calldata holds the canonical encoding of this function's arguments. */
export function readByAbi(
  call: CallInput,
  { item, ...source }: NamedFunction,
  checksum?: Checksum,
): Reading | undefined {
  const decoded = decodeTree(item.inputs, `0x${call.calldata.slice(10)}`, checksum)
  if (!decoded) return undefined
  const all = leafNodes(decoded.tree)
  const fields = all.filter((each) => !isUnexplained(each)).map(argumentField)
  const parties = partiesAmong({
    name: item.name,
    atoms: all.filter((each) => each.kind === 'atom'),
    named: all.flatMap((each) => beneficiariesIn(each, call.account)),
    own: [call.account, call.target],
    pays: call.value > 0n,
    hasUnverifiedNames: isUnverified(source),
  })
  const bridges = mentionsBridging(item.name) || all.some(({ name }) => namesDestinationChain(name))
  const draft = {
    intent: `Call ${item.name}`,
    payment: item.stateMutability === 'payable' ? { label: 'Value sent', exact: true } : undefined,
    fields,
    summary: fields.slice(0, maxSummary),
    unexplained: all.filter(isUnexplained).map(argumentField),
    beneficiaries: parties.beneficiaries,
    // A bridge's minimum is due on the other chain.
    looseLimits: bridges ? [] : all.flatMap(limitsIn),
    cautions: [
      ...parties.cautions,
      ...(fields.length > maxSummary
        ? [caution(`This has ${fields.length} arguments. “Every argument” lists them all.`)]
        : []),
      ...(bridges ? [notSimulated] : []),
    ],
  }
  return complete(draft, call, { method: toFunctionSignature(item), ...source, isBuiltIn: false }, decoded.trailing)
}

/** Reads a call by an ABI or a signature that the owner imported. Returns undefined if none has the selector. */
export async function readByImportedAbi(
  call: CallInput,
  { library, tokenFacts, checksum }: CallContext,
): Promise<Reading | undefined> {
  const imported = (await library?.functionsFor(call.target, slice(call.calldata, 0, 4))) ?? []
  const [first] = imported
  if (!first) return undefined
  if (!(await tokenFacts(call.target)).hasCode) throw noCode(call.target, first.item.name, 'name')
  for (const named of imported) {
    const reading = readByAbi(call, named, checksum)
    if (reading) return reading
  }
  throw notCanonical(call.target, toFunctionSignature(first.item))
}
