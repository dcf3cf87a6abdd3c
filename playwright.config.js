import { defineConfig } from '@playwright/test'

/** What `npm test` leaves out, to stay well under 20 minutes on two cores. */
const slow = ['compatibility', 'package', 'demo', 'journal', 'teaching', 'nft', 'token-amounts', 'deployments']
  .concat('screens', 'popup', 'popup-send', 'popup-allowances')
  .concat('settings', 'settings-accounts', 'settings-backup', 'settings-policy')
  .map((name) => `**/${name}.spec.js`)
const endurance = ['**/endurance.spec.js']

export default defineConfig({
  testDir: 'tests',
  testMatch: '**/*.spec.js',
  projects: [
    { name: 'core', testIgnore: [...slow, ...endurance] },
    { name: 'slow', testMatch: slow },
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
