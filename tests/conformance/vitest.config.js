import { defineConfig } from 'vitest/config'
import { corpus, root } from './folder.js'

export default defineConfig({
  test: {
    root,
    include: ['tests/conformance/**/*.test.js'],
    provide: { corpus },
    testTimeout: 60_000,
    // Each slow test is listed, and hundreds of such lines would bury the replay's table.
    slowTestThreshold: 10_000,
  },
})
