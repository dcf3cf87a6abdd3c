import { type Chain, chainSchema } from '../../chain/rpc/chain.ts'
import { askAll, openNetwork } from '../../chain/rpc/network.ts'
import { describeFailure } from '../../chain/rpc/reply.ts'
import { stringify } from '../../core/action/json.ts'
import { parse } from '../../core/action/parse.ts'
import { chainId, httpUrl, uint64 } from '../../core/action/primitives.ts'
import { invalidParams } from '../../core/action/rpc-error.ts'
import { changedElsewhere } from '../../core/action/stale-edit.ts'
import { z } from '../../core/action/zod.ts'
import { read } from '../database.ts'
import { displayName } from './book.ts'
import { changeChains, listChains, maxChains } from './chains.ts'

const text = z.string().max(20_000)

/** The fields of the form, as they were typed. */
export const typedChain = z.strictObject({ id: text, name: text, symbol: text, rpcUrls: text })

const symbolSchema = z.string().trim().min(1, 'must not be empty').max(12, 'must be at most 12 characters')

function parseId(typed: string): number {
  const digits = typed.trim().replace(/[\s,._'](?=\d{3}\b)/g, '')
  const { data: id } = chainId.safeParse(digits)
  if (!id) throw invalidParams('A chain ID is a whole number above 0, such as 8453 or 0x2105.')
  return id
}

function parseUrls(typed: string): string[] {
  // A URL may contain a comma, so a comma separates URLs only before whitespace, the end or the next "http".
  const parts = typed.split(/[,;]?(?:[\s\p{Cf}]+|$)|[,;](?=https?:)/u).filter((part) => part !== '')
  const urls = parts.map((part, index) => parse(httpUrl, part, `RPC ${index + 1}`))
  if (urls.length === 0) throw invalidParams('Enter at least one RPC URL.')
  return parse(chainSchema.shape.rpcUrls, urls, 'RPC URLs')
}

/** Checks the chain id of new RPCs only, so that a saved RPC that is down does not block other edits. */
async function checkRpcs(chain: Chain, known: string[]): Promise<void> {
  const endpoints = openNetwork(chain).endpoints.filter((_, index) => !known.includes(chain.rpcUrls[index] ?? ''))
  const faults = (await askAll({ chain, endpoints }, 'eth_chainId', [], uint64)).flatMap((answer) => {
    if (answer.status !== 'ok') return [`${answer.from} did not give its chain ID: ${describeFailure(answer)}.`]
    return answer.value === chain.id ? [] : [`${answer.from} serves chain ${answer.value}, not chain ${chain.id}.`]
  })
  if (faults.length > 0) throw invalidParams(`${faults.join(' ')} Nothing was saved.`)
}

/** `was` is the chain as the owner saw it when opening the form. */
export async function saveChain(
  typed: z.output<typeof typedChain>,
  expected: 'new' | 'listed',
  was?: Chain,
): Promise<void> {
  const name = parse(displayName, typed.name, 'Name')
  const id = parseId(typed.id)
  const symbol = parse(symbolSchema, typed.symbol, 'Currency symbol')
  const rpcUrls = parseUrls(typed.rpcUrls)

  function findListed(chains: Chain[]): Chain | undefined {
    const listed = chains.find((chain) => chain.id === id)
    if (listed && expected === 'new')
      throw invalidParams(`Chain ${id} is already here, as ${listed.name}. Edit that one.`)
    if (!listed && expected === 'listed') throw invalidParams(`Chain ${id} has been removed. Add it again.`)
    const formOf = (chain: Chain) => stringify([chain.name, chain.currency.symbol, chain.rpcUrls])
    if (listed && was && formOf(listed) !== formOf(was)) throw changedElsewhere(`${listed.name} was edited`)
    if (!listed && chains.length >= maxChains)
      throw invalidParams(`There can be ${maxChains} chains. Remove one first.`)
    return listed
  }

  const before = findListed(await read(listChains))
  const chain = { id, name, rpcUrls, currency: { symbol, decimals: before?.currency.decimals ?? 18 } }
  await checkRpcs(chain, before?.rpcUrls ?? [])
  await changeChains((chains) =>
    findListed(chains) ? chains.map((each) => (each.id === id ? chain : each)) : [...chains, chain],
  )
}

export function removeChain(id: number): Promise<void> {
  return changeChains((chains) => {
    const kept = chains.filter((chain) => chain.id !== id)
    if (kept.length === 0) throw invalidParams('This is the only chain. Add another before you remove it.')
    return kept
  })
}
