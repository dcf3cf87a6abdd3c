import { readdirSync, readFileSync } from 'node:fs'
import { parseAbiItem, toFunctionSelector, toFunctionSignature } from 'viem'
import { builtIn } from '../lib/core/decode/built-in.ts'
import { shardKey, shardPath } from '../lib/core/decode/dictionary.ts'
import { functionOf } from '../lib/core/decode/erc7730/descriptor.ts'
import { functionsOf } from '../lib/core/decode/imported/abi.ts'
import { bundledDescriptors } from './registry.mjs'

// Only JSON is read from these packages, so none of their code runs in the build. bundled-packages.mjs lists them
// too, for the licences and the audit.

/** Makers' packages, each with the folder that holds its compiled contracts. */
const makers = {
  '@0x/contract-artifacts': 'lib/artifacts',
  '@ensdomains/resolver': 'build/contracts',
  '@maticnetwork/meta': 'network/mainnet/v1/artifacts',
  '@openzeppelin/contracts': 'build/contracts',
}

const fromRoot = (path) => new URL(`../${path}`, import.meta.url)
const readText = (path) => readFileSync(fromRoot(path), 'utf8')

const filesIn = (folder, extension) =>
  readdirSync(fromRoot(folder), { recursive: true })
    .filter((path) => path.endsWith(extension))
    .map((path) => `${folder}/${path.replaceAll('\\', '/')}`)
    .sort()

function makersFunctions([name, folder]) {
  return filesIn(`node_modules/${name}/${folder}`, '.json').flatMap((path) => {
    const artifact = JSON.parse(readText(path))
    const abi = artifact.abi ?? artifact.compilerOutput.abi
    const changesState = ({ constant, stateMutability }) => !constant && !['view', 'pure'].includes(stateMutability)
    return functionsOf(abi.filter(changesState), path)
  })
}

/** A descriptor's or a decoder's function is often found at other addresses too, in a fork or a later deployment. */
function describedFunctions() {
  const formats = bundledDescriptors().flatMap(({ descriptor, formats }) =>
    descriptor.context.contract ? formats : [],
  )
  const decoded = builtIn.map(({ method, inputs }) => ({ type: 'function', name: method.split('(')[0], inputs }))
  return [...[...new Set(formats)].map(functionOf), ...decoded]
}

/** dictionary/ lists, one on a line, the signatures of protocols that publish no ABI in a package that suits the build. */
export function listedFunctions() {
  const lines = filesIn('dictionary', '.txt').flatMap((path) => readText(path).split('\n'))
  const signatures = lines.map((line) => line.replace(/#.*/, '').trim()).filter(Boolean)
  return signatures.map((signature) => parseAbiItem(`function ${signature}`))
}

const plainName = (name = '') => name.replace(/^_+|_+$/g, '')

/** Where makers name an argument differently, it gets no name: `asset` in one contract can be `to` in the next. */
function formatInputs(versions) {
  const formatted = versions[0].map((parameter, at) => {
    const names = versions.map((inputs) => plainName(inputs[at].name))
    const isAgreed = new Set(names.map((name) => name.toLowerCase().replaceAll('_', ''))).size === 1
    const members = parameter.components && formatInputs(versions.map((inputs) => inputs[at].components))
    const type = members ? parameter.type.replace('tuple', members) : parameter.type
    return isAgreed && names[0] && isParameterName(names[0]) ? `${type} ${names[0]}` : type
  })
  return `(${formatted.join(',')})`
}

/** Without its underscore, a name such as `_address` is a keyword. */
function isParameterName(name) {
  return functionOf(`f(uint8 ${name})`)?.inputs[0].name === name
}

/** The dictionary as files beside the worker's script. Makers' signatures have names for arguments, and sevm's do not. */
export function dictionaryAssets() {
  const named = new Map()
  for (const item of [
    ...Object.entries(makers).flatMap(makersFunctions),
    ...describedFunctions(),
    ...listedFunctions(),
  ]) {
    const signature = toFunctionSignature(item)
    named.set(signature, [...(named.get(signature) ?? []), item])
  }
  const bare = Object.entries(JSON.parse(readText('node_modules/sevm/4bytedb/functionHashes.min.json')))
  const entries = [
    ...[...named.values()].map((items) => [
      toFunctionSelector(items[0]),
      items[0].name + formatInputs(items.map(({ inputs }) => inputs)),
    ]),
    ...bare.flatMap(([digits, signature]) => (named.has(signature) ? [] : [[`0x${digits}`, signature]])),
  ]
  const shards = new Map()
  for (const [selector, signature] of entries) {
    const shard = shards.get(shardPath(selector)) ?? {}
    const key = shardKey(selector)
    shard[key] = shard[key] ? `${shard[key]};${signature}` : signature
    shards.set(shardPath(selector), shard)
  }
  return [...shards].map(([relativeDest, shard]) => ({ relativeDest, contents: JSON.stringify(shard) }))
}
