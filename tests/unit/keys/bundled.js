import { vi } from 'vitest'
import { contractNamesAsset } from '../../../scripts/contract-names.mjs'
import { tokenListAsset } from '../../../scripts/token-list.mjs'
import { wordlistsAsset } from '../../../scripts/wordlists.mjs'

const files = new Map(
  [wordlistsAsset(), tokenListAsset(), contractNamesAsset()].map(({ relativeDest, contents }) => [
    `/${relativeDest}`,
    contents,
  ]),
)

export const wordlists = JSON.parse(files.get('/wordlists.json'))

/** Answers the worker's requests for its own files with what the build puts there. */
export function serveBundledFiles() {
  const { fetch } = globalThis
  vi.stubGlobal('fetch', async (url, init) => (files.has(url) ? new Response(files.get(url)) : fetch(url, init)))
}
