import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { inject } from 'vitest'

/** Reads a JSON file of the corpus. It holds other projects' cases under their own licences, so it is not in this one. */
export const readCorpus = (path) => JSON.parse(readFileSync(join(inject('corpus'), path), 'utf8'))
