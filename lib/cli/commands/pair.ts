import { randomBytes } from 'node:crypto'
import { setTimeout as pause } from 'node:timers/promises'
import type { Hex } from 'viem'
import { hashCredential, pairingCode } from '../../core/action/agent.ts'
import { RpcError } from '../../core/action/rpc-error.ts'
import { parseName, storeCredential } from '../bridge/credentials.ts'
import { disconnected, exchange, requireInstalled } from '../bridge/exchange.ts'
import { homeOf, privateFolder } from '../bridge/home.ts'
import { liveSockets } from '../bridge/sockets.ts'
import { exitCodes, type Run, readArgs, refuse } from '../command.ts'

const pollMs = 200
const hintMs = 3000
const timeoutMs = 120_000
const noWalletYet = "No wallet has answered yet. If the browser is open, click Countersign's icon."

/** Asks every wallet that is running or starts meanwhile, and pairs with the first to accept. Throws if all refuse. */
async function pair(home: string, agent: string): Promise<void> {
  requireInstalled(home)
  // The folder is checked first, so that the owner is not asked to approve a credential that cannot be stored.
  privateFolder(home, 'agents')
  const credential: Hex = `0x${randomBytes(32).toString('hex')}`
  const credential_hash = hashCredential(credential)
  console.log(`Code: ${pairingCode(agent, credential_hash)}`)
  console.error('Go to your browser, and pair if Countersign shows the same code.')

  const finished = new AbortController()
  const asked = new Set<string>()
  const refusals: unknown[] = []
  let isPaired = false
  async function ask(wallet: string) {
    asked.add(wallet)
    try {
      await exchange(home, wallet, { type: 'pair', agent, credential_hash }, { close: finished.signal })
      if (!isPaired) storeCredential(home, agent, { wallet, credential })
      isPaired = true
    } catch (error) {
      refusals.push(error)
    }
  }

  const hint = setTimeout(() => asked.size === 0 && console.error(noWalletYet), hintMs)
  const deadline = performance.now() + timeoutMs
  try {
    while (!isPaired) {
      for (const { wallet } of await liveSockets(home)) if (!asked.has(wallet)) void ask(wallet)
      if (asked.size > 0 && refusals.length === asked.size) throw refusals[0]
      if (asked.size === 0 && performance.now() > deadline) {
        throw disconnected('No wallet answered in two minutes. Run: countersign doctor')
      }
      await pause(pollMs)
    }
  } finally {
    clearTimeout(hint)
    finished.abort()
  }
}

export const run: Run = async (args) => {
  const name = parseName(readArgs(args, ['NAME']).operands[0])
  try {
    await pair(homeOf(), name)
  } catch (error) {
    if (!(error instanceof RpcError)) throw error
    return refuse(error.message)
  }
  console.log(`Paired as agent:${name}`)
  return exitCodes.success
}
