import { randomBytes } from 'node:crypto'
import { setTimeout as pause } from 'node:timers/promises'
import type { Hex } from 'viem'
import { hashCredential, pairingCode } from '../../action/agent.ts'
import { storeCredential } from './credentials.ts'
import { disconnected, exchange, requireInstalled } from './exchange.ts'
import { privateFolder } from './home.ts'
import { liveSockets } from './sockets.ts'

const lookMs = 200
const hintMs = 3000
const patienceMs = 120_000

type Listener = { onCode(code: string): void; onSilence(): void }

/** Asks every wallet that is running, or starts to, and the first yes wins. Throws once all have said no. */
export async function pair(home: string, agent: string, { onCode, onSilence }: Listener): Promise<void> {
  requireInstalled(home)
  // Before the owner is asked: a credential that cannot be stored would be approved for nothing.
  privateFolder(home, 'agents')
  const credential: Hex = `0x${randomBytes(32).toString('hex')}`
  const credential_hash = hashCredential(credential)
  onCode(pairingCode(agent, credential_hash))

  const over = new AbortController()
  const asked = new Set<string>()
  const refusals: unknown[] = []
  let isPaired = false
  async function ask(wallet: string) {
    asked.add(wallet)
    try {
      await exchange(home, wallet, { type: 'pair', agent, credential_hash }, { close: over.signal })
      if (!isPaired) storeCredential(home, agent, { wallet, credential })
      isPaired = true
    } catch (error) {
      refusals.push(error)
    }
  }

  const hint = setTimeout(() => asked.size === 0 && onSilence(), hintMs)
  const deadline = performance.now() + patienceMs
  try {
    while (!isPaired) {
      for (const { wallet } of await liveSockets(home)) if (!asked.has(wallet)) void ask(wallet)
      if (asked.size > 0 && refusals.length === asked.size) throw refusals[0]
      if (asked.size === 0 && performance.now() > deadline) {
        throw disconnected('No wallet answered in two minutes. Run: countersign doctor')
      }
      await pause(lookMs)
    }
  } finally {
    clearTimeout(hint)
    over.abort()
  }
}
