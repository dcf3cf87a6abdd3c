import { defineConfig } from '@playwright/test'

export default defineConfig({
  // Not `.spec.js`, which the project's own configuration would pick up without a corpus.
  testMatch: '**/*.browser.js',
  outputDir: '../../test-results/conformance',
  fullyParallel: true,
  workers: 2,
  timeout: 90_000,
  expect: { timeout: 15_000 },
  reporter: 'list',
  // The built fixture is plain JavaScript already.
  build: { external: ['**/dist/**'] },
})
