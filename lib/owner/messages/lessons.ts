import { type Hex, toFunctionSelector, toFunctionSignature } from 'viem'
import { calldata, httpUrl, listOf } from '../../action/primitives.ts'
import { invalidParams } from '../../action/rpc-error.ts'
import { z } from '../../action/zod.ts'
import { defaultSourcify, fetchVerified } from '../../assets/sourcify.ts'
import { breakdownOf } from '../../card/breakdown.ts'
import { parseSignature } from '../../decode/lessons/abi.ts'
import { maxFiles } from '../../decode/lessons/files.ts'
import { contractSchema, type Lesson, lessonSchema } from '../../decode/lessons/lesson.ts'
import { summaryOf } from '../../decode/lessons/summary.ts'
import { readByAbi } from '../../decode/taught.ts'
import { requireChain } from '../../settings/chains.ts'
import { loadDirectory } from '../../settings/directory.ts'
import { forget, listLessons, teach } from '../../settings/lessons.ts'
import { preferences, setPreferences } from '../../settings/preferences.ts'
import { read } from '../../store/database.ts'
import { command, guarded, nothing, query } from '../message.ts'

/** `calldata` is that of a call that was refused, which the lesson must then explain. */
const asking = z.strictObject({ contract: contractSchema, calldata: calldata.optional() })

async function readingBy(lesson: Lesson, { contract }: z.output<typeof asking>, data: Hex) {
  const selector = data.slice(0, 10)
  const item = 'functions' in lesson && lesson.functions.find((each) => toFunctionSelector(each) === selector)
  if (!item) throw invalidParams(`${lesson.name} has no function with this call's selector, ${selector}.`)
  const reading = readByAbi({ account: undefined, target: contract.address, value: 0n, calldata: data }, item, '')
  if (!reading)
    throw invalidParams(`The call's bytes are not the encoding of the arguments of ${toFunctionSignature(item)}.`)
  // A short signature can be made to match any selector, and would push the real arguments into trailing bytes.
  if (lesson.kind === 'signature' && reading.trailingBytes > 0) {
    throw invalidParams(`${toFunctionSignature(item)} leaves ${reading.trailingBytes} bytes of the call unexplained.`)
  }
  const chain = await requireChain(contract.chainId)
  return breakdownOf({ currency: chain.currency, directory: await loadDirectory(chain.id), tokens: new Map() }, reading)
}

async function preview(lesson: Lesson, asked: z.output<typeof asking>) {
  return { lesson, call: asked.calldata && (await readingBy(lesson, asked, asked.calldata)) }
}

const sourcifyServer = async () => (await read(preferences.get)).sourcify ?? defaultSourcify

export const lessonMessages = {
  'lessons.list': query('unlocked', nothing, async () => ({
    lessons: (await read(listLessons)).map(({ lesson, ...row }) => ({ ...row, summary: lesson && summaryOf(lesson) })),
    sourcify: await sourcifyServer(),
  })),
  'lessons.add': guarded(
    'unlocked',
    z.strictObject({
      lessons: listOf(
        lessonSchema.refine(({ kind }) => kind !== 'type', 'needs the password'),
        1,
        maxFiles,
      ),
      group: z.string().max(256),
    }),
    ({ lessons, group }) => teach(lessons, group),
  ),
  // A trusted type passes the rules that bar unknown effects, so it loosens the policy.
  'lessons.trust': guarded('password', z.strictObject({ lesson: lessonSchema }), ({ lesson }) => teach([lesson], '')),
  'lessons.remove': guarded('unlocked', z.strictObject({ ids: z.array(z.string()) }), ({ ids }) => forget(ids)),
  'lessons.previewSourcify': command('unlocked', asking, async (asked) =>
    preview(await fetchVerified(await sourcifyServer(), asked.contract), asked),
  ),
  'lessons.previewSignature': command('unlocked', asking.extend({ signature: z.string().max(4096) }), (asked) => {
    const item = parseSignature(asked.signature)
    return preview({ kind: 'signature', name: item.name, functions: [item], contracts: [asked.contract] }, asked)
  }),
  'lessons.setSourcify': guarded('unlocked', z.strictObject({ url: httpUrl }), ({ url }) =>
    setPreferences({ sourcify: url }),
  ),
}
