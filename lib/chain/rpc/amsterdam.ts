import type { Block } from './blocks.ts'

/** Amsterdam adds these two fields to the header (EIP-7843 and EIP-7928). */
export const isAmsterdam = ({ header }: Pick<Block, 'header'>) =>
  Boolean(header?.slotNumber && header.blockAccessListHash)

/** New state costs 1,530 gas a byte (EIP-8037). A slot counts as 64 bytes, and an account as 120. */
export const stateGas = { slot: 97_920n, account: 183_600n }

/**
 * Mainnet is to adopt Amsterdam on 26 January 2027. Its forks begin at a multiple of 8,192 slots, and that day has one.
 * The header alone decides which rules apply. This time only warns of a change that no header shows yet.
 */
const mainnetTime = 1_800_974_423

/** Whether Amsterdam is expected to begin after this block, and no later than `time`. */
export const isAmsterdamDue = (chainId: number, block: Block, time: number) =>
  chainId === 1 && !block.isDevelopment && !isAmsterdam(block) && block.timestamp < mainnetTime && mainnetTime <= time
