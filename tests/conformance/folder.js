import { existsSync } from 'node:fs'
import { resolve } from 'node:path'

export const root = resolve(import.meta.dirname, '../..')
export const corpus = resolve(process.env.COUNTERSIGN_CORPUS || resolve(root, '../shared/corpus'))

if (!existsSync(corpus)) {
  console.error(`There is no corpus at ${corpus}. Set COUNTERSIGN_CORPUS to the folder that holds ethers/ and siwe/.`)
  process.exit(2)
}
