import { readFile } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { createTestClient, type Hex, http, keccak256, publicActions } from 'viem'
import { guardContracts } from '../core/action/guard/contracts.ts'

const packageRoot = () => dirname(createRequire(import.meta.url).resolve('countersign/package.json'))

/**
 * Puts the guard's contracts at their real addresses on anvil or Hardhat, and mines one block. It sends no transaction,
 * so no account's nonce or balance changes. On a node that has them already it does nothing.
 */
export async function deployGuard(rpcUrl: string): Promise<void> {
  // Anvil also answers to Hardhat's method names.
  const node = createTestClient({ mode: 'hardhat', transport: http(rpcUrl, { retryCount: 0 }) }).extend(publicActions)
  const file = join(packageRoot(), 'dist/node/testing/guard-code.json')
  const creationCodes: Record<string, Hex> = JSON.parse(await readFile(file, 'utf8'))
  let hasChanged = false
  for (const { name, address, codeHash } of guardContracts) {
    if (keccak256((await node.getCode({ address })) ?? '0x') === codeHash) continue
    const { data: bytecode = '0x' } = await node.call({ data: creationCodes[name] })
    if (keccak256(bytecode) !== codeHash) throw new Error(`deployGuard: the node did not give the code of ${name}.`)
    await node.setCode({ address, bytecode })
    hasChanged = true
  }
  if (hasChanged) await node.mine({ blocks: 1 })
}
