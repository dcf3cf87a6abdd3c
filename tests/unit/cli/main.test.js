import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { commands } from '../../../lib/cli/command-list.ts'
import { version } from '../../../package.json'
import { countersign } from '../../support/command.js'

test('--version prints the version of the package', () => {
  expect(countersign(['--version'])).toEqual({ status: 0, stdout: `${version}\n`, stderr: '' })
})

test.each(['help', '--help', '-h'])('%s lists every command', (flag) => {
  const { status, stdout } = countersign([flag])
  expect(status).toBe(0)
  for (const { name } of commands) expect(stdout).toContain(`countersign ${name}`)
})

test('a command has help of its own', () => {
  expect(countersign(['hash', '--help'])).toMatchObject({ status: 0, stdout: expect.stringContaining('hash FILE') })
})

test.each([
  [[], 'Usage:'],
  [['sign'], '"sign" is not a command'],
  [['\u001b[2J\u202e'], '"\\u{1b}[2J\\u{202e}" is not a command'],
  [['hash'], 'FILE is missing\nUsage: countersign hash FILE'],
  [['hash', 'a', 'b'], '"b" is one argument too many'],
  [['path', '--fast'], "Unknown option '--fast'"],
])('bad usage %#: exit 2 and a message', (args, message) => {
  expect(countersign(args)).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(message) })
})

test('path prints the folder of the built extension', () => {
  const { status, stdout } = countersign(['path'])
  expect(status).toBe(0)
  const manifest = JSON.parse(readFileSync(join(stdout.trim(), 'manifest.json'), 'utf8'))
  expect(manifest).toMatchObject({ name: 'Countersign', version })
})
