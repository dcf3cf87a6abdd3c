import { execFile } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { expect, test } from '@playwright/test'

const main = fileURLToPath(new URL('main.js', import.meta.url))

test('the headless demo plays every scene, prints each outcome and saves screenshots', async () => {
  test.slow()
  const folder = test.info().outputPath('screenshots')
  const args = [main, '--headless', '--output', folder]
  const { stdout } = await promisify(execFile)(process.execPath, args, { timeout: test.info().timeout })

  expect(stdout.match(/(?<=Outcome: )\w+/g)).toEqual([
    'MINED',
    'EXPIRED',
    'HASH_MISMATCH',
    'REJECTED',
    'CHAIN_MISMATCH',
    'POLICY_UNAVAILABLE',
    'PROVIDER_CONFLICT',
    'HASH_MISMATCH',
    'REJECTED',
    'CLAIM_MISMATCH',
    'MINED',
    'POLICY_DENIED',
    'REVERTED',
  ])
  expect(stdout).toContain('1,000 USDC')
  expect(stdout).toContain('The builder said UNKNOWN_ADDRESS')
  expect(readdirSync(folder)).toContain('01-swap.png')
})
