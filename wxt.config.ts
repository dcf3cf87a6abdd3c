import { defineConfig } from 'wxt'
import { recordBundledPackages, writeBundledPackages } from './scripts/bundled-packages.mjs'
import { contractNamesAsset } from './scripts/contract-names.mjs'
import { dictionaryAssets } from './scripts/dictionary.mjs'
import { chainPresetsAsset, explorersAsset } from './scripts/known-chains.mjs'
import { logosAsset } from './scripts/logos.mjs'
import { noticesAsset } from './scripts/notices.mjs'
import { oneCopyOfEachVersion } from './scripts/one-copy.mjs'
import { priceFeedsAsset } from './scripts/price-feeds.mjs'
import { registryAssets } from './scripts/registry.mjs'
import { tokenListAsset } from './scripts/token-list.mjs'
import { wordlistsAsset } from './scripts/wordlists.mjs'

// Fixes the extension's id, and so its storage, wherever the folder is. It is a public key and guards nothing.
const key =
  'MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAjH4ssltz00bWc3euJFg+k4ld+TTa0FBNP48767sJPoO90qb06aKbxIZl6JUtEU4ViissevXnn5t29BTtY1kgWm/oBItuM4DBTTUQhfhEzASrxRH6g68O3JgWEe0BVU4WTs03UgZaL1fkjUaV5VwCnYcpn/hUETc6EDDu4tJAsmdsXiMgaxS3KESF7BxyDAVgn+oRnXF3u6KAQikgThrjkEqwAn9GgajZC41USVLUVGIi5wEpQifhV1/Sff/HiHz/KZXDasuHeRRCQzDPpogsdWAYYf/X4nwxhEXtD+OYl4F8gOuw+wxuTsUdpps4ToaoHBHFEkfOmt6k28GNW7QcGQIDAQAB'

export default defineConfig({
  modules: ['@wxt-dev/module-react'],
  imports: false,
  outDir: 'dist',
  outDirTemplate: 'extension',
  manifest: {
    name: 'Countersign',
    description: 'A wallet that checks, simulates and shows each action itself, and signs only what you approved.',
    key,
    minimum_chrome_version: '123',
    permissions: ['storage', 'alarms', 'notifications', 'unlimitedStorage', 'nativeMessaging'],
    host_permissions: ['http://*/*', 'https://*/*'],
    content_security_policy: {
      extension_pages:
        "default-src 'self'; img-src 'self' data:; connect-src 'self' http: https:; object-src 'none'; frame-ancestors 'none'",
    },
  },
  vite: () => ({ plugins: [oneCopyOfEachVersion(), recordBundledPackages()] }),
  hooks: {
    'build:publicAssets': async (_, files) => {
      files.push(tokenListAsset())
      files.push(priceFeedsAsset())
      files.push(await logosAsset())
      files.push(...registryAssets())
      files.push(contractNamesAsset())
      files.push(...dictionaryAssets())
      files.push(wordlistsAsset())
      files.push(explorersAsset(), chainPresetsAsset())
      files.push(noticesAsset())
    },
    'build:done': writeBundledPackages,
  },
})
