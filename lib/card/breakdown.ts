import type { Notes } from '../action/notes.ts'
import type { Field, Reading } from '../decode/reading.ts'
import type { Breakdown, Row } from './model.ts'
import { addressValue, fieldValue, foreign, type Vocabulary } from './values.ts'

export function fieldRow(vocabulary: Vocabulary, { label, value }: Field): Row {
  return { label, value: fieldValue(vocabulary, value) }
}

export function breakdownOf(vocabulary: Vocabulary, reading: Reading): Breakdown {
  const { intent, source, target, method, fields, unexplained, children } = reading
  const rows: Row[] = [
    ...(target ? [{ label: 'Target', value: addressValue(vocabulary, target) }] : []),
    ...(method ? [{ label: 'Method', value: foreign(method) }] : []),
    ...fields.map((field) => fieldRow(vocabulary, field)),
    ...unexplained.map(
      (field): Row => ({ ...fieldRow(vocabulary, field), remarks: [{ text: 'unexplained', tone: 'caution' }] }),
    ),
  ]
  return { title: intent, source, rows, children: children.map((child) => breakdownOf(vocabulary, child)) }
}

export function noteRows({ instruction, explanation, evidence = [] }: Notes): Row[] {
  return [
    ...(instruction ? [{ label: 'Instruction', value: foreign(instruction) }] : []),
    ...(explanation ? [{ label: 'Explanation', value: foreign(explanation) }] : []),
    ...evidence.map(({ source, version, retrieved_at, content_hash }, index) => ({
      label: `Evidence ${index + 1}`,
      value: foreign(`${source}\nversion ${version}, retrieved ${retrieved_at}\n${content_hash}`),
    })),
  ]
}
