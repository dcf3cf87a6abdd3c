import { decodeErrorResult, type Hex, keccak256, slice, stringToHex, toFunctionSelector } from 'viem'
import { stringify } from '../action/json.ts'
import { quote } from '../action/parse.ts'
import type { Simulation } from '../action/simulation.ts'
import type { CallResult, Invalidity } from './witness.ts'

/** What a witness's answer comes to. */
export type Outcome = { ok: true; simulation: Simulation; results: CallResult[] } | { ok: false; cause: string }

const invalidityCauses: Record<Invalidity, string> = {
  funds: 'The account cannot pay for the value and the network fee.',
  gas: 'A gas limit is too low for the call to start.',
  fee: "The fee cap is below the block's base fee, or below the tip.",
  block: 'The gas limit is more than a block can hold.',
}

export const invalid = (fault: Invalidity): Outcome => ({ ok: false, cause: invalidityCauses[fault] })

export const tooLarge: Outcome = {
  ok: false,
  cause: 'A balance would change by 2^255 or more, which the simulation hash cannot hold. Move a smaller amount.',
}

/** ERC-6093 */
const tokenErrors: Record<string, string> = {
  [toFunctionSelector('ERC20InsufficientBalance(address,uint256,uint256)')]: 'because a token balance is too low',
  [toFunctionSelector('ERC20InsufficientAllowance(address,uint256,uint256)')]: 'because an allowance is too low',
  [toFunctionSelector('ERC1155InsufficientBalance(address,uint256,uint256,uint256)')]: 'because a balance is too low',
  [toFunctionSelector('ERC721InsufficientApproval(address,uint256)')]: 'because the sender may not move that NFT',
}

function revertReason(data: Hex): string {
  if (data === '0x') return 'with no reason'
  try {
    const { errorName, args } = decodeErrorResult({ abi: [], data }) as { errorName: string; args: readonly unknown[] }
    return errorName === 'Error' ? `with ${quote(String(args[0]), 200)}` : `with panic code ${args[0]}`
  } catch {
    const selector = data.slice(0, 10)
    return tokenErrors[selector] ?? `with the contract's own error ${selector}`
  }
}

/** The first call that failed, if any did. */
export function findRevert(results: CallResult[], gasLimits: (bigint | undefined)[]): Outcome | undefined {
  const index = results.findIndex(({ status }) => !status)
  const result = results[index]
  if (!result) return undefined
  const call = results.length === 1 ? 'The call' : `Call ${index + 1} of ${results.length}`
  const limit = gasLimits[index]
  // A call that starves an inner one keeps a 64th of its gas at each level.
  const starved = limit !== undefined && result.returnData === '0x' && result.gasUsed * 100n >= limit * 95n
  const how = starved
    ? `runs out of gas at its limit of ${limit}, or meets an invalid instruction`
    : `reverts ${revertReason(result.returnData)}`
  return { ok: false, cause: `${call} ${how}.` }
}

/**
 * Equal for witnesses that agree. Gas is left out: clients count it differently on some chains.
 * So is the cause of a failure: where there are several, each client reports the first that it meets.
 */
export function essenceOf(outcome: Outcome): string {
  const essence = outcome.ok
    ? [outcome.simulation, outcome.results.map(({ returnData, logs }) => [returnData, logs])]
    : 'fails'
  return stringify(essence)
}

function effectsOf({ steps }: Simulation): string[] {
  return steps.flatMap(({ movements, grants }) => [
    ...movements.map(({ asset, holder, change }) => `${holder}: ${change > 0n ? '+' : ''}${change} of ${asset}`),
    ...grants.map(({ asset, spender, amount }) => `${spender} may take ${amount} of ${asset}`),
  ])
}

let last = { essence: '', line: '' }

/** Witnesses mostly agree, and a review asks them more than once, so the last is remembered. */
function fingerprintLine(outcome: Outcome): string {
  const essence = essenceOf(outcome)
  if (essence !== last.essence)
    last = { essence, line: `Logs and return data: ${slice(keccak256(stringToHex(essence)), 0, 8)}` }
  return last.line
}

export function describeOutcome(outcome: Outcome): string {
  return outcome.ok
    ? ['Succeeds.', ...effectsOf(outcome.simulation), fingerprintLine(outcome)].join('\n')
    : outcome.cause
}

/** Only what sets one answer apart from the others, so that the owner need not search for it. */
export function describeDissent(outcome: Outcome, all: Outcome[]): string {
  if (!outcome.ok) return outcome.cause
  const rivals = all.flatMap((each) => (each.ok ? [effectsOf(each.simulation)] : []))
  const own = effectsOf(outcome.simulation).filter((effect) => rivals.some((rival) => !rival.includes(effect)))
  const isOnlyOutput = all.every(({ ok }) => ok) && new Set(rivals.map(String)).size === 1
  if (isOnlyOutput) return `Succeeds, with the same balances.\n${fingerprintLine(outcome)}`
  return ['Succeeds.', ...own].join('\n')
}
