import { fileURLToPath } from 'node:url'

const source = fileURLToPath(new URL('../lib/owner/passkey-signature.ts', import.meta.url))
const fileName = 'passkey-signature.js'

/**
 * The review window is one plain script, which would carry even what it imports on demand. The code that reads a
 * passkey's signature would be nearly half of it, so the window takes that from the build of the other pages.
 */
export function passkeyCodeOutsideWindow() {
  let isWindow
  return {
    name: 'passkey-code-outside-window',
    apply: 'build',
    enforce: 'pre',
    buildStart({ input }) {
      isWindow = Object.values(input).some((entry) => entry.includes('review-window'))
      if ('options' in input) this.emitFile({ type: 'chunk', id: source, fileName, preserveSignature: 'strict' })
    },
    resolveId: {
      filter: { id: /^\.\/passkey-signature\.ts$/ },
      handler: () => (isWindow ? { id: `/${fileName}`, external: 'absolute' } : null),
    },
  }
}
