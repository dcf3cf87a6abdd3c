const metamaskUtils = /@metamask\/utils\/dist\//

/**
 * The second EIP-712 hasher brings all of lodash for one function, and semver for none that it calls. The bundler cannot
 * see that, and the worker would evaluate both at every start. If either comes to be needed, the build fails.
 */
export function withoutUnusedLibraries() {
  return {
    name: 'without-unused-libraries',
    enforce: 'pre',
    transform: {
      filter: { id: metamaskUtils, code: /from "(lodash|semver)"/ },
      handler: (code, id) =>
        id.endsWith('/versions.mjs')
          ? 'export {}'
          : code.replace(
              'import $lodash from "lodash";\nconst { memoize } = $lodash;',
              'import memoize from "lodash/memoize.js";',
            ),
    },
  }
}
