// `countersign doctor --rpc` runs the wallet's own EVM. Its packages are bundled into the one module that needs them, so
// that installing Countersign does not install them. They are the worker's too, so LICENSES.txt has their licences.
import { build } from 'vite'
import manifest from '../package.json' with { type: 'json' }

await build({
  configFile: false,
  logLevel: 'warn',
  // `debug` uses supports-color only if it happens to be installed.
  ssr: { noExternal: true, external: ['viem', 'zod', 'supports-color'] },
  build: {
    ssr: 'lib/chain/doctor/diagnose.ts',
    outDir: 'dist/node/chain/doctor',
    emptyOutDir: false,
    copyPublicDir: false,
    target: `node${manifest.engines.node.replace('>=', '')}`,
    rolldownOptions: {
      output: { postBanner: '// This bundles other packages. Their licences are in dist/extension/LICENSES.txt.' },
    },
  },
})
