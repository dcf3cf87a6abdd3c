import { defineConfig } from '@playwright/test'

/** What `npm test` leaves out, to stay short: these files, and tests tagged @slow. */
const slow = ['compatibility', 'package', 'demo', 'journal', 'teaching', 'nft', 'token-amounts', 'deployments']
  .concat('screens', 'popup', 'popup-send', 'popup-allowances', 'passkeys')
  .concat('settings', 'settings-accounts', 'settings-backup', 'settings-policy')
  .concat(
    'clients',
    'bridge-tools',
    'protocols',
    'approvers',
    'inbox',
    'mcp',
    'treasury',
    'payees',
    'ignition',
    'tracking',
    'messages-permits',
    'public-rpcs',
    'guard-cheats',
  )
  .map((name) => new RegExp(`[/\\\\]${name}\\.spec\\.js`))
  .concat(/@slow/)
const endurance = ['**/endurance.spec.js']

export default defineConfig({
  testDir: 'tests',
  testMatch: '**/*.spec.js',
  projects: [
    { name: 'core', grepInvert: slow, testIgnore: endurance },
    { name: 'slow', grep: slow },
    { name: 'endurance', testMatch: endurance },
  ],
  fullyParallel: true,
  workers: 2,
  timeout: 90_000,
  expect: { timeout: 15_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  // The built fixture is plain JavaScript already.
  build: { external: ['**/dist/**'] },
})
