import type { Address, Hex } from 'viem'

// All that delivery/ holds in memory. It only paces the RPC requests, so a worker that restarts loses nothing.

/** By account, when someone last asked about its transactions. */
export const askedAt = new Map<Address, number>()

/** The ids of the chains on which a poll is running. */
export const busyChains = new Set<number>()

/** By transaction hash, how often it has been broadcast and when it may be again. */
export const sendAttempts = new Map<Hex, { count: number; nextAt: number }>()
