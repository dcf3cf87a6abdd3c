import { setUp } from './setup.mjs'

await setUp()
await import('../tests/demo/main.js')
