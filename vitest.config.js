import { defineConfig } from 'vitest/config'

/** What `npm test` leaves out, to stay short. */
const slow = [
  'tests/scenarios/**/*.test.js',
  'tests/unit/cli/explain.test.js',
  'tests/unit/simulate/differential.test.js',
  'tests/unit/simulate/public-rpcs.test.js',
  'tests/unit/networks/doctor.test.js',
  'tests/faults/archive.test.js',
]

const networks = 'tests/networks/honest-requests.test.js'

export default defineConfig({
  test: {
    projects: [
      { extends: true, test: { name: 'core', include: ['tests/{unit,faults,released}/**/*.test.js'], exclude: slow } },
      { extends: true, test: { name: 'slow', include: [networks, ...slow] } },
      { extends: true, test: { name: 'networks', include: [networks], env: { COUNTERSIGN_REQUESTS: '200' } } },
    ],
    // Ledger's kit imports its own files without their extensions, which Node cannot resolve.
    server: { deps: { inline: [/@ledgerhq\//, '@gandlaf21/bc-ur'] } },
    // This package's CommonJS build cannot load in Node, so tests run the ES build that the extension bundles.
    alias: { '@gandlaf21/bc-ur': '@gandlaf21/bc-ur/dist/lib/es6/index.js' },
    maxWorkers: 2,
    testTimeout: 30_000,
    hookTimeout: 60_000,
  },
})
