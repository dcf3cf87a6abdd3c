import { spawnSync } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

const main = fileURLToPath(new URL('../../dist/node/cli/main.js', import.meta.url))

/** Runs the built command, with `input` as its standard input. */
export function countersign(args, input = '') {
  const { status, stdout, stderr } = spawnSync(process.execPath, [main, ...args], { input, encoding: 'utf8' })
  return { status, stdout, stderr }
}

/** Runs `countersign verify` on these texts, each as a file. */
export function verifyFiles(...texts) {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-'))
  const files = texts.map((_, at) => join(folder, `${at + 1}.jsonl`))
  for (const [at, file] of files.entries()) writeFileSync(file, texts[at])
  const result = countersign(['verify', ...files])
  rmSync(folder, { recursive: true })
  return result
}
