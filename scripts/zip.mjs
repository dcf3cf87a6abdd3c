import { createHash } from 'node:crypto'
import { readFileSync, writeFileSync } from 'node:fs'
import { zipExtension } from './archive.mjs'

const file = `dist/countersign-${JSON.parse(readFileSync('package.json', 'utf8')).version}.zip`
const zip = zipExtension()
writeFileSync(file, zip)
console.log(`${createHash('sha256').update(zip).digest('hex')}  ${file}`)
