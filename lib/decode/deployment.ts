import { type Address, checksumAddress, getContractAddress, type Hex, keccak256, size, slice, zeroAddress } from 'viem'
import { decodeCanonical } from './abi.ts'
import { argumentsOf, isUnexplained, toField, withoutNames } from './arguments.ts'
import { complete } from './complete.ts'
import type { CallContext, CallInput, Draft } from './decoder.ts'
import { asOwn, field } from './fields.ts'
import { libraryPlaceholder } from './lessons/artifact.ts'
import { type Artifact, type Beneficiary, type DecodeContext, type Field, opaque, type Reading } from './reading.ts'

/** The deterministic deployment proxy. Its calldata is a salt and then the creation code. */
export const create2Deployer: Address = '0x4e59b44847b379578588920cA78FbF26c0B4956C'

export const isDeployment = ({ target }: { target: Address }) => target === zeroAddress || target === create2Deployer

/** The libraries linked into `digits`, if it starts with this code. */
function librariesIn(code: string, digits: string): Address[] | undefined {
  if (digits.length < code.length) return undefined
  const linked = new Map<string, string>()
  const filled = code.replace(libraryPlaceholder, (placeholder, at: number) => {
    const address = linked.get(placeholder) ?? digits.slice(at, at + 40)
    linked.set(placeholder, address)
    return address
  })
  return digits.startsWith(filled) ? [...linked.values()].map((address) => checksumAddress(`0x${address}`)) : undefined
}

/** Bytes after the arguments could be code that the contract jumps to, so none are allowed. */
function match(artifact: Artifact, initCode: Hex, { checksum }: CallContext) {
  const { code, construct } = artifact.creation
  const libraries = librariesIn(code, initCode.slice(2))
  const decoded =
    libraries && decodeCanonical(withoutNames(construct.inputs), `0x${initCode.slice(2 + code.length)}`, checksum)
  if (!libraries || decoded?.trailing !== '0x') return undefined
  const all = argumentsOf(construct.inputs, decoded.values)
  const linked = libraries.map((address) => field.address('Library', address))
  return {
    artifact,
    given: [...linked, ...all.filter((each) => !isUnexplained(each)).map(toField)],
    unexplained: all.filter(isUnexplained).map(toField),
  }
}

/** Whoever a constructor is told of may own the contract, or be its code. */
function partiesIn(given: Field[]): Beneficiary[] {
  return given.flatMap(({ value }) =>
    value.type === 'address' && value.address !== zeroAddress
      ? [{ role: 'recipient' as const, address: value.address, label: 'Given to the contract' }]
      : [],
  )
}

async function destinationOf({ account, target, calldata, nonce, delegated }: CallInput, { tokenFacts }: CallContext) {
  if (target === zeroAddress) {
    const address =
      account && nonce !== undefined ? getContractAddress({ from: account, nonce: BigInt(nonce) }) : undefined
    return { initCode: calldata, address }
  }
  if (size(calldata) <= 32) throw opaque('The call to the CREATE2 deployer has no code after its salt.')
  if (delegated || !(await tokenFacts(target)).hasCode)
    throw opaque(`The CREATE2 deployer cannot be used here: it has no code on this chain, or is not called plainly.`)
  const [salt, initCode] = [slice(calldata, 0, 32), slice(calldata, 32)]
  return { initCode, salt, address: getContractAddress({ opcode: 'CREATE2', from: target, salt, bytecode: initCode }) }
}

const unknownCode = 'This code matches no artifact that you imported. Only a development chain allows that.'
const otherSender = 'The constructor is called by the CREATE2 deployer. What it gives to its caller does not go to you.'

export async function readDeployment(call: CallInput, context: CallContext): Promise<Reading> {
  const { initCode, salt, address } = await destinationOf(call, context)
  const { knowledge } = context
  const [found] = ((await knowledge?.artifacts()) ?? []).flatMap((each) => match(each, initCode, context) ?? [])
  if (!found && !knowledge?.isDevelopment) {
    throw opaque(
      'The call deploys code that is not exactly an imported artifact and its constructor arguments. The owner can import the build that made it, in Settings.',
    )
  }
  const name = found?.artifact.name.replace(/\.\w+$/, '')
  const own = [
    ...(name ? [field.foreign('Artifact', name)] : []),
    ...(address ? [field.address('New contract', address)] : []),
    field.text('Code size', `${size(initCode).toLocaleString('en')} bytes`),
  ]
  const given = found?.given ?? []
  const draft: Draft = {
    intent: 'Deploy a contract',
    payment: { label: 'Value sent', exact: true },
    fields: [
      ...own,
      field.bytes('Code hash', keccak256(initCode)),
      ...(salt ? [field.bytes('Salt', salt)] : []),
      ...given,
    ],
    summary: [...(asOwn(own) ?? []), ...given.slice(0, 12)],
    unexplained: found?.unexplained,
    beneficiaries: partiesIn(given),
    cautions: [...(found ? [] : [unknownCode]), ...(salt ? [otherSender] : [])],
  }
  const source = found?.artifact.source ?? 'Built-in deployment decoder'
  const creates = address && { address, name: name ?? 'Your contract', artifact: found?.artifact.key }
  return { ...complete(draft, call, { method: '', source }, '0x'), target: undefined, creates }
}

/** For the calls after a deployment, which find code where the pinned block has none. */
export function afterDeploying(context: DecodeContext, { creates }: Reading): DecodeContext {
  const { knowledge, tokenFacts } = context
  if (!creates || !knowledge) return context
  return {
    ...context,
    tokenFacts: async (contract) =>
      contract === creates.address ? { standard: 'none', hasCode: true, links: {} } : tokenFacts(contract),
    knowledge: {
      ...knowledge,
      functionsFor: (contract, selector, artifact) =>
        knowledge.functionsFor(contract, selector, contract === creates.address ? creates.artifact : artifact),
    },
  }
}
