import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { defineConfig } from 'vitest/config'

const root = resolve(import.meta.dirname, '../..')
const corpus = resolve(process.env.COUNTERSIGN_CORPUS || resolve(root, '../shared/corpus'))

if (!existsSync(corpus)) {
  console.error(`There is no corpus at ${corpus}. Set COUNTERSIGN_CORPUS to the folder that holds ethers/ and siwe/.`)
  process.exit(2)
}

export default defineConfig({
  test: { root, include: ['tests/conformance/*.test.js'], provide: { corpus }, testTimeout: 60_000 },
})
