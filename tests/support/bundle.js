import { fileURLToPath } from 'node:url'
import { build } from 'vite'

/** The library and its dapp in clients/, as one script. */
export async function bundle(name) {
  const input = fileURLToPath(new URL(`clients/${name}.js`, import.meta.url))
  const { output } = await build({
    configFile: false,
    logLevel: 'error',
    publicDir: false,
    build: { write: false, minify: false, rolldownOptions: { input, output: { format: 'iife' } } },
  })
  return output[0].code
}
