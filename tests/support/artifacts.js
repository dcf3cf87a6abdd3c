import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

const require = createRequire(import.meta.url)
const sourceDir = fileURLToPath(new URL('contracts', import.meta.url))
const cacheDir = fileURLToPath(new URL('../../node_modules/.cache/countersign-solc', import.meta.url))

const published = {
  UniswapV2Factory: '@uniswap/v2-core',
  UniswapV2Router02: '@uniswap/v2-periphery',
  WETH9: '@uniswap/v2-periphery',
}

function readImport(path) {
  const local = join(sourceDir, path)
  return { contents: readFileSync(existsSync(local) ? local : require.resolve(path), 'utf8') }
}

const settings = { optimizer: { enabled: true }, outputSelection: { '*': { '*': ['abi', 'evm.bytecode.object'] } } }

function compile(sources) {
  const input = JSON.stringify({ language: 'Solidity', sources, settings })
  const output = JSON.parse(require('solc').compile(input, { import: readImport }))
  const errors = (output.errors ?? []).filter(({ severity }) => severity === 'error')
  if (errors.length > 0) throw new Error(errors.map(({ formattedMessage }) => formattedMessage).join('\n'))
  const contracts = Object.keys(sources).flatMap((file) => Object.entries(output.contracts[file] ?? {}))
  const twice = contracts.find(([name], index) => contracts.findIndex(([other]) => other === name) < index)
  if (twice) throw new Error(`Two files in tests/support/contracts define ${twice[0]}`)
  return Object.fromEntries(
    contracts.map(([name, { abi, evm }]) => [name, { abi, bytecode: `0x${evm.bytecode.object}` }]),
  )
}

function compileOrReadCache() {
  const files = readdirSync(sourceDir).filter((file) => file.endsWith('.sol'))
  const sources = Object.fromEntries(files.sort().map((file) => [file, { content: readImport(file).contents }]))
  const versions = ['solc', '@openzeppelin/contracts'].map((name) => require(`${name}/package.json`).version)
  const inputs = JSON.stringify([sources, versions, settings])
  const cached = join(cacheDir, `${createHash('sha256').update(inputs).digest('hex')}.json`)
  if (!existsSync(cached)) {
    // Renamed into place, so that a parallel worker never reads half a file.
    const draft = `${cached}.${process.pid}`
    mkdirSync(cacheDir, { recursive: true })
    writeFileSync(draft, JSON.stringify(compile(sources)))
    renameSync(draft, cached)
  }
  return require(cached)
}

let compiled

/** Compiling takes a good part of a test's time limit, so the test command does it first. */
export function compileOnce() {
  compiled ??= compileOrReadCache()
  return compiled
}

/** `{ abi, bytecode }` of a Uniswap V2 contract as its makers built it, or of any contract in contracts/. */
export function artifact(name) {
  if (name in published) {
    const { abi, bytecode } = require(`${published[name]}/build/${name}.json`)
    return { abi, bytecode: `0x${bytecode}` }
  }
  const contract = compileOnce()[name]
  if (!contract) throw new Error(`No file in tests/support/contracts defines ${name}`)
  return contract
}
