/** The parts of @metamask/utils that the ABI coder of the second EIP-712 hasher calls. */
const used = ['assert', 'bytes', 'coercers', 'hex', 'misc']

/** That coder is CommonJS, which the bundler cannot prune: it would bring lodash, semver and another secp256k1. */
export function withoutUnusedLibraries() {
  return {
    name: 'without-unused-libraries',
    enforce: 'pre',
    transform: {
      filter: { id: /@metamask\/utils\/dist\/(index|hex)\.cjs$/ },
      handler: (code, id) =>
        id.endsWith('index.cjs')
          ? `module.exports = { ${used.map((part) => `...require('./${part}.cjs')`)} }`
          : code.replace('require("lodash")', '{ memoize: require("lodash/memoize") }'),
    },
  }
}
