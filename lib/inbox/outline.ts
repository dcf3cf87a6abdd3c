import type { Address } from 'viem'
import { memoize } from '../chain/rpc/memoize.ts'
import type { Send } from '../core/action/action.ts'
import { intentAsReference, type Notes } from '../core/action/notes.ts'
import type { AddressValue, AmountValue } from '../core/card/model.ts'
import { addressValue, amountValue, type DisplayContext } from '../core/card/values.ts'
import type { TokenFacts } from '../core/decode/reading.ts'
import { totalled } from '../core/policy/spending.ts'
import { read } from '../storage/database.ts'
import type { ProposalBody, StoredProposal } from '../storage/proposal.ts'
import { getProposalBody, listLive } from '../storage/proposal-progress.ts'
import { findChain } from '../storage/settings/chains.ts'
import { loadDirectory } from '../storage/settings/directory.ts'

// What lets the owner match the inbox's proposals to invoices, and add them up. It asks no RPC.

/** `reference` and `note` are the requester's word. */
export type Outline = {
  reference?: string
  note?: string
  payments: { payee: AddressValue; amount: AmountValue; reference?: string }[]
}

/** Reads each chain's address book once, however many proposals it has. */
export function openDisplays() {
  const namesOn = memoize(async (chainId: number) => {
    const chain = await read((reader) => findChain(reader, chainId))
    return chain && { chain: chain.name, currency: chain.currency, directory: await loadDirectory(chainId) }
  })
  return async (chainId: number, proposals: StoredProposal[]) => {
    const names = await namesOn(chainId)
    const tokens = proposals.flatMap(({ tokens = {} }) => Object.entries(tokens) as [Address, TokenFacts][])
    return names && { ...names, tokens: new Map(tokens) }
  }
}

function referenceOf({ intentId, payments = [] }: StoredProposal, { references = [] }: Notes): string | undefined {
  const named = payments.length > 1 ? [] : references.map(({ text }) => text)
  if (named.length > 0) return [...new Set(named)].join(', ')
  return intentAsReference(intentId)
}

export async function outlineOf(proposal: StoredProposal, display: DisplayContext | undefined): Promise<Outline> {
  const { notes = {} } = (await read((reader) => getProposalBody(reader, proposal.id))) ?? {}
  const payments = (proposal.payments ?? []).flatMap(({ payee, asset, amount, reference }) =>
    display ? { payee: addressValue(display, payee), amount: amountValue(display, asset, amount), reference } : [],
  )
  return { reference: referenceOf(proposal, notes), note: notes.explanation || notes.instruction, payments }
}

/** A message has no bounds, so its payments stand for them. */
const sendsOf = ({ payments = [] }: StoredProposal, body: ProposalBody | undefined): Send[] =>
  body && 'proposal' in body.petition ? body.petition.proposal.send_max : payments

/** For each chain, the most that all the waiting proposals would send, without fees. */
export async function inboxTotals(): Promise<{ chain: string; amounts: AmountValue[] }[]> {
  const waiting = await read(async (reader) =>
    Promise.all(
      (await listLive(reader)).map(async ({ proposal }) => ({
        ...proposal,
        sends: sendsOf(proposal, await getProposalBody(reader, proposal.id)),
      })),
    ),
  )
  const displayOf = openDisplays()
  const totals = [...Map.groupBy(waiting, ({ chainId }) => chainId)].map(async ([chainId, proposals]) => {
    const display = await displayOf(chainId, proposals)
    const sends = totalled(proposals.flatMap((each) => each.sends))
    if (!display || sends.length === 0) return []
    return { chain: display.chain, amounts: sends.map(({ asset, amount }) => amountValue(display, asset, amount)) }
  })
  return (await Promise.all(totals)).flat()
}
