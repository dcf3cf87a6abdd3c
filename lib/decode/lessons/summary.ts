import { formatAbiItem } from 'viem/utils'
import type { Contract, Lesson } from './lesson.ts'

/** What the owner is shown of a lesson, before adding it and afterwards. */
export type Summary = { kind: Lesson['kind']; name: string; contracts: Contract[]; reads: string[]; deploys: boolean }

function readsOf(lesson: Lesson): string[] {
  if (lesson.kind === 'descriptor') return lesson.formats
  if (lesson.kind === 'type') return [lesson.encodedType]
  return lesson.functions.map((item) => formatAbiItem(item, { includeName: true }))
}

export function summaryOf(lesson: Lesson): Summary {
  return {
    kind: lesson.kind,
    name: lesson.name,
    contracts: lesson.contracts,
    reads: readsOf(lesson),
    deploys: 'creation' in lesson && lesson.creation !== undefined,
  }
}
