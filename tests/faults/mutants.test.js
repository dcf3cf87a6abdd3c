import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { groups } from './mutants.js'

test('the source holds the text of each mutant exactly once', () => {
  const isStale = ([, file, text]) => readFileSync(file, 'utf8').split(text).length !== 2
  expect(groups.flatMap(({ mutants }) => mutants.filter(isStale)).map(([name]) => name)).toEqual([])
})
