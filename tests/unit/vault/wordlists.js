import { vi } from 'vitest'
import { wordlistsAsset } from '../../../scripts/wordlists.mjs'

const { relativeDest, contents } = wordlistsAsset()

export const wordlists = JSON.parse(contents)

/** Answers the worker's request for its own file with what the build puts there. */
export function serveWordlists() {
  const { fetch } = globalThis
  vi.stubGlobal('fetch', async (url, init) => (url === `/${relativeDest}` ? new Response(contents) : fetch(url, init)))
}
