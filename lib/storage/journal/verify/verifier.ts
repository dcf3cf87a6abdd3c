import type { Hex } from 'viem'
import { type Checkpoint, type Continuation, createChainChecker, type Entry } from './chain.ts'
import { ensure } from './fault.ts'
import { createGuardVerifier } from './guards.ts'
import { createProposalVerifier } from './proposals.ts'
import { createReviewVerifier } from './reviews.ts'
import { createSafeguardVerifier } from './safeguards.ts'

/** Checks that each entry follows from those before it. */
function createReplay() {
  const safeguards = createSafeguardVerifier()
  const proposals = createProposalVerifier(safeguards)
  const guards = createGuardVerifier()
  const reviews = createReviewVerifier({ proposals, safeguards, guards })
  let entries = 0

  async function checkEntry(entry: Entry): Promise<void> {
    entries += 1
    const isOfReview = entry.review !== undefined && entry.kind !== 'proposal'
    ensure(entry.event !== 'handed_over' || isOfReview, 'a device got it, but it belongs to no review')
    if (entry.kind === 'proposal') proposals.checkEntry(entry)
    else if (entry.review !== undefined || entry.event === 'transition') await reviews.checkEntry(entry)
    else for (const settings of [safeguards, guards]) settings.checkEntry(entry)
  }

  const counts = () => ({ entries, proposals: proposals.count(), ...reviews.counts(), ...safeguards.counts })
  return { checkEntry, counts }
}

/** If the first file continues an archive that was not given, `after` is that archive's last entry. */
export type Verified = ReturnType<ReturnType<typeof createReplay>['counts']> & Checkpoint & { after?: number }

/** The fault of a file that does not begin where the one before it ends. */
function requireJoined(before: Checkpoint, continuation: Continuation | undefined): void {
  const [ends, after] = [before.through, continuation?.after ?? 0]
  const span = `the file before it ends at entry ${ends}, and this one goes on from entry ${after + 1}`
  ensure(after <= ends, `${span}: an archive between them is missing`)
  ensure(after === ends, `${span}: give the archives oldest first, and then an export made after the last of them`)
  ensure(continuation?.prev === before.hash, 'it continues another journal than the file before it holds')
}

/**
 * Verifies an export line by line, keeping only what later lines are checked against. Throws at the first fault.
 * With `isSeries`, archives and an export are taken one after another, oldest first, and checked as one journal.
 */
export function createVerifier({ isSeries = false } = {}) {
  const replay = createReplay()
  /** A later file repeats the entries that the wallet kept, and each must be the very line that was archived. */
  const hashes = new Set<Hex>()
  let chain = createChainChecker()
  let before: Checkpoint | undefined
  let after: number | undefined
  let isFirstLine = true

  async function checkLine(text: string): Promise<void> {
    const line = await chain.checkLine(text)
    const continuation = line.kind === 'continuation' ? line.continuation : undefined
    if (isFirstLine && before) requireJoined(before, continuation)
    else if (isFirstLine) after = continuation?.after
    isFirstLine = false
    if (line.kind === 'checkpoint') {
      ensure(!before || before.fingerprint === chain.finish().fingerprint, 'another key signed the file before it')
    } else if (line.kind === 'kept' && before) {
      ensure(hashes.has(line.hash), 'it is given as kept from the archive, which does not hold it')
    } else if (line.kind !== 'continuation') {
      if (isSeries) hashes.add(line.hash)
      await replay.checkEntry(line.entry)
    }
  }

  /** Ends a file, and gives the result for all the files so far. */
  function finish(): Verified {
    before = chain.finish()
    chain = createChainChecker()
    isFirstLine = true
    return { ...replay.counts(), ...before, after }
  }

  return { checkLine, finish }
}
