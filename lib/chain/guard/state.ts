import { type Address, encodeFunctionData, parseAbi } from 'viem'
import { type Asset, assetParts } from '../../core/action/asset.ts'
import { guardContracts, guardedCodeHash } from '../../core/action/guard/contracts.ts'
import { Refusal } from '../../core/action/refusal.ts'
import { type Block, timeAfter } from '../rpc/blocks.ts'
import type { Panel } from '../simulate/consensus.ts'
import { balanceIn, balanceQuery } from '../simulate/measure.ts'
import {
  accountQuery,
  codeHashIn,
  decodeProbe,
  hasCodeHash,
  probeCall,
  probeOverrides,
  type Query,
} from '../simulate/probe.ts'

// A call to an address with no code succeeds, so a guard that is not all there would check nothing and say nothing.

/** `missing` and `altered` name contracts. `balances` are the account's, for the assets that were asked about. */
export type GuardState = {
  delegation: 'guard' | 'none' | 'foreign'
  missing: string[]
  altered: string[]
  balances: { asset: Asset; amount: bigint }[]
}

const erc1155Abi = parseAbi(['function balanceOf(address, uint256) view returns (uint256)'])

export function queryFor(holder: Address, asset: Asset): Query {
  const parts = assetParts(asset)
  if (parts.standard === 'native') return balanceQuery(holder)
  if (parts.id === undefined) return balanceQuery(holder, parts.contract)
  return { to: parts.contract, data: encodeFunctionData({ abi: erc1155Abi, args: [holder, parts.id] }) }
}

/** Every witness reads this, so the wallet's own EVM checks it against the block's header wherever there are proofs. */
export async function readGuardState(
  { chain, simulators }: Panel,
  block: Block,
  account: Address,
  assets: Asset[] = [],
): Promise<GuardState> {
  const code = [account, ...guardContracts.map(({ address }) => address)].map(accountQuery)
  const queries = [...code, ...assets.map((asset) => queryFor(account, asset))]
  const run = { block, time: timeAfter(block), calls: [probeCall(block, queries)], overrides: probeOverrides(block) }
  const outputs = (await Promise.all(simulators.map((each) => each.run(run))))
    .flatMap((answer) => (answer.kind === 'answered' ? answer.results : []))
    .flatMap(({ status, returnData }) => (status ? [returnData] : []))
  if (new Set(outputs).size > 1)
    throw new Refusal('PROVIDER_CONFLICT', `The answers on ${chain.name} disagree about the guard's contracts.`)
  const snapshot = outputs[0] && decodeProbe(queries, outputs[0])
  if (!snapshot)
    throw new Refusal('SIMULATION_UNAVAILABLE', `The guard's contracts could not be read on ${chain.name}.`)
  const own = codeHashIn(snapshot, account)
  const wrong = guardContracts.filter(({ address, codeHash }) => codeHashIn(snapshot, address) !== codeHash)
  const namesOf = (hasCode: boolean) =>
    wrong.filter(({ address }) => hasCodeHash(codeHashIn(snapshot, address)) === hasCode).map(({ name }) => name)
  return {
    delegation: own === guardedCodeHash ? 'guard' : hasCodeHash(own) ? 'foreign' : 'none',
    missing: namesOf(false),
    altered: namesOf(true),
    balances: assets.map((asset) => ({ asset, amount: balanceIn(snapshot, queryFor(account, asset)) })),
  }
}
