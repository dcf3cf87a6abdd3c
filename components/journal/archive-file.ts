import { invalidParams } from '../../lib/core/action/rpc-error.ts'
import { createChainChecker } from '../../lib/storage/journal/verify/chain.ts'
import { Fault } from '../../lib/storage/journal/verify/fault.ts'

/** As in `countersign verify`. Far more than the longest line that the wallet writes. */
const maxLineCharacters = 32 * 2 ** 20

async function* linesOf(file: File): AsyncGenerator<string> {
  const reader = file.stream().pipeThrough(new TextDecoderStream()).getReader()
  let rest = ''
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split('\n')
    lines[0] = rest + lines[0]
    rest = lines.pop() ?? ''
    yield* lines
    if (rest.length > maxLineCharacters) break
  }
  yield rest
}

/** Reads a saved archive back from the disk, checks that it is whole, and returns its checkpoint. */
export async function checkpointOfArchive(file: File | undefined): Promise<string> {
  if (!file) throw invalidParams('Choose the archive that you saved.')
  const chain = createChainChecker()
  let [number, last] = [0, '']
  try {
    for await (const line of linesOf(file)) {
      number += 1
      if (line.trim() === '') continue
      last = line.trim()
      await chain.checkLine(last)
    }
    chain.finish()
    return last
  } catch (error) {
    const cause = error instanceof Fault ? `it is damaged or cut off at line ${number}` : 'it cannot be read as one'
    throw invalidParams(`This file is not a whole archive: ${cause}. Nothing was removed. Go back, and save it again.`)
  }
}
