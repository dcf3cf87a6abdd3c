import { type Address, checksumAddress, getContractAddress, type Hex, keccak256, size, slice, zeroAddress } from 'viem'
import { type CallContext, type CallDraft, type CallInput, complete } from './decoder.ts'
import { asBuiltIn, field } from './fields.ts'
import { artifactKey, libraryPlaceholder } from './imported/abi.ts'
import {
  type Artifact,
  builtInSource,
  caution,
  type DecodeContext,
  type Field,
  opaque,
  type Reading,
} from './reading.ts'
import { asField, decodeTree, isUnexplained, leafNodes } from './value-tree.ts'

/** The deterministic deployment proxy. Its calldata is a salt and then the creation code. */
export const create2Deployer: Address = '0x4e59b44847b379578588920cA78FbF26c0B4956C'

export const isDeployment = ({ target }: { target: Address }) => target === zeroAddress || target === create2Deployer

/** The library addresses linked into `digits`, or undefined if `digits` does not start with the artifact's `code`. */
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
  const decoded = libraries && decodeTree(construct.inputs, `0x${initCode.slice(2 + code.length)}`, checksum)
  if (!libraries || decoded?.trailing !== '0x') return undefined
  const all = leafNodes(decoded.tree)
  const linked = libraries.map((address) => field.address('Library', address))
  return {
    artifact,
    given: [...linked, ...all.filter((each) => !isUnexplained(each)).map(asField)],
    unexplained: all.filter(isUnexplained).map(asField),
  }
}

/** Any address given to a constructor may become the contract's owner or its implementation. */
function partyIn({ value }: Field): Reading['beneficiaries'] {
  if (value.type !== 'address' || value.address === zeroAddress) return []
  return [{ role: 'recipient', address: value.address, label: 'Given to the contract' }]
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
const deployerIsCaller =
  'The constructor is called by the CREATE2 deployer. What it gives to its caller does not go to you.'

export async function readDeployment(call: CallInput, context: CallContext): Promise<Reading> {
  const { initCode, salt, address } = await destinationOf(call, context)
  const { library } = context
  const [found] = ((await library?.artifacts()) ?? []).flatMap((each) => match(each, initCode, context) ?? [])
  if (!found && !library?.isDevelopment) {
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
  const draft: CallDraft = {
    intent: 'Deploy a contract',
    payment: { label: 'Value sent', exact: true },
    fields: [
      ...own,
      field.bytes('Code hash', keccak256(initCode)),
      ...(salt ? [field.bytes('Salt', salt)] : []),
      ...given,
    ],
    summary: [...(asBuiltIn(own) ?? []), ...given.slice(0, 12)],
    unexplained: found?.unexplained,
    beneficiaries: given.flatMap(partyIn),
    cautions: [...(found ? [] : [caution(unknownCode)]), ...(salt ? [caution(deployerIsCaller)] : [])],
  }
  const source = found ? { source: found.artifact.source, isBuiltIn: false } : builtInSource('deployment')
  const creates = address && {
    address,
    name: name ?? 'Your contract',
    artifact: found && artifactKey(found.artifact.creation),
  }
  return { ...complete(draft, call, { method: '', ...source }, '0x'), target: undefined, creates }
}

/** The context for later calls in a batch, in which the new contract has code although the pinned block has none. */
export function afterDeploying(context: DecodeContext, { creates }: Reading): DecodeContext {
  const { library, tokenFacts } = context
  if (!creates || !library) return context
  return {
    ...context,
    tokenFacts: async (contract) =>
      contract === creates.address ? { standard: 'none', hasCode: true, links: {} } : tokenFacts(contract),
    library: {
      ...library,
      functionsFor: (contract, selector, artifact) =>
        library.functionsFor(contract, selector, contract === creates.address ? creates.artifact : artifact),
    },
  }
}
