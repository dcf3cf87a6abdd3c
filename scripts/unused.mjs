/** The parts of @metamask/utils that the ABI coder of the second EIP-712 hasher calls. */
const used = ['assert', 'bytes', 'coercers', 'hex', 'misc']

const replacements = [
  // That coder is CommonJS, which the bundler cannot prune: it would bring lodash, semver and another secp256k1.
  [
    /@metamask\/utils\/dist\/index\.cjs$/,
    () => `module.exports = { ${used.map((part) => `...require('./${part}.cjs')`)} }`,
  ],
  [
    /@metamask\/utils\/dist\/hex\.cjs$/,
    (code) => code.replace('require("lodash")', '{ memoize: require("lodash/memoize") }'),
  ],
  [/@metamask\/utils\/dist\/versions\.js$/, () => 'export {}'],
  // A table of 65,536 bigints, which takes longer to fill at each start than it ever saves.
  [
    /@ethereumjs\/util\/dist\/esm\/bytes\.js$/,
    (code) => code.replace(/const BIGINT_CACHE = [^}]+}/, '').replace(/BIGINT_CACHE\[(.+)\];/g, 'BigInt($1);'),
  ],
  // The EVM's logger. It looks for localStorage, and the error that a worker throws for that is slow to locate.
  [
    /node_modules\/debug\/src\/browser\.js$/,
    () => 'module.exports = () => Object.assign(() => {}, { extend: module.exports })',
  ],
]

export function withoutUnusedLibraries() {
  return {
    name: 'without-unused-libraries',
    enforce: 'pre',
    transform: {
      filter: { id: replacements.map(([file]) => file) },
      handler: (code, id) => replacements.find(([file]) => file.test(id))[1](code),
    },
  }
}
