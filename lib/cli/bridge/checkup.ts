import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { z } from '../../action/zod.ts'
import { messageOf } from '../command.ts'
import type { Registration } from './browsers.ts'
import { loadCredential, storedNames } from './credentials.ts'
import { exchange, requireInstalled } from './exchange.ts'
import { launcherOf, privateFolder } from './home.ts'
import { manifestText, otherIdsIn } from './install.ts'
import { liveSockets } from './sockets.ts'

/** A note is worth knowing, but keeps nothing from working. */
export type Finding = { verdict: 'ok' | 'note' | 'problem'; text: string }

const reinstall = 'Run: countersign bridge install'

async function attempt(check: () => string | Promise<string>, subject = ''): Promise<Finding> {
  try {
    return { verdict: 'ok', text: subject + (await check()) }
  } catch (error) {
    return { verdict: 'problem', text: subject + messageOf(error) }
  }
}

/** Runs it as a browser would, with no variables. A host whose input ends at once has nothing to do. */
function checkHost(home: string): string {
  requireInstalled(home)
  for (const folder of ['bin', 'sockets'] as const) privateFolder(home, folder)
  const { status } = spawnSync(launcherOf(home), { env: {}, input: '', timeout: 20_000 })
  if (status === 0) return `The host starts: ${launcherOf(home)}`
  throw new Error(`The host does not start. Node or the package may have moved since it was installed. ${reinstall}`)
}

function checkRegistration(home: string, registration: Registration): Finding {
  const { browser, manifest } = registration
  if (!existsSync(manifest)) return { verdict: 'problem', text: `It is not registered with ${browser}. ${reinstall}` }
  const otherIds = otherIdsIn(registration)
  const others = otherIds.length > 0 ? `, also for the extension ${otherIds.join(' and ')}` : ''
  if (readFileSync(manifest, 'utf8') === manifestText(home, otherIds))
    return { verdict: 'ok', text: `It is registered with ${browser}${others}.` }
  return {
    verdict: 'problem',
    text: `${manifest} names another host, perhaps of another COUNTERSIGN_HOME. ${reinstall}`,
  }
}

/** The wallet is in one of the browsers, and nothing here can tell which. */
function checkRegistrations(home: string, registrations: Registration[], isRunning: boolean): Finding[] {
  const findings = registrations.map((registration) => checkRegistration(home, registration))
  if (findings.length === 0) {
    findings.push({
      verdict: 'problem',
      text: 'Found no Chrome, Chromium, Brave or Edge. Name yours with --profile DIR.',
    })
  }
  const works = isRunning || findings.some(({ verdict }) => verdict === 'ok')
  return findings.map((each) => (works && each.verdict === 'problem' ? { ...each, verdict: 'note' } : each))
}

const impatient = () => ({ patience: 0, close: AbortSignal.timeout(20_000) })

async function checkWallet(home: string, wallet: string): Promise<string> {
  return `Countersign ${await exchange(home, wallet, { type: 'version' }, impatient())} is running (wallet ${wallet}).`
}

const context = z.object({
  accounts: z.array(z.string()),
  chains: z.array(z.object({ name: z.string() })),
  locked: z.boolean(),
})

async function checkAgent(home: string, agent: string): Promise<string> {
  const { wallet, credential } = loadCredential(home, agent)
  const ask = { type: 'request' as const, agent, credential, json: '{"method":"countersign_getContext"}' }
  const { accounts, chains, locked } = context.parse(await exchange(home, wallet, ask, impatient()))
  const standing = locked ? ' The wallet is locked, so requests will wait.' : ''
  return `paired for ${accounts.join(', ')} on ${chains.map(({ name }) => name).join(', ')}.${standing}`
}

/** Follows the path of a request, and stops at the first link that is missing. */
export async function* checkUp(home: string, registrations: Registration[]): AsyncGenerator<Finding> {
  const host = await attempt(() => checkHost(home))
  yield host
  if (host.verdict === 'problem') return
  const running = await liveSockets(home)
  yield* checkRegistrations(home, registrations, running.length > 0)
  if (running.length === 0) {
    const wayOut =
      "Open the browser that has Countersign, and click its icon. Settings, under Agents, shows the browser's side. A build from a store needs: countersign bridge install --extension-id ID"
    return yield { verdict: 'problem', text: `No wallet is running. ${wayOut}` }
  }
  for (const { wallet } of running) yield attempt(() => checkWallet(home, wallet))
  const agents = storedNames(home)
  if (agents.length === 0) yield { verdict: 'note', text: 'No agent is paired. Run: countersign pair NAME' }
  for (const agent of agents) yield attempt(() => checkAgent(home, agent), `agent:${agent}: `)
}
