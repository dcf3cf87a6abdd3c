import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { z } from '../../core/action/zod.ts'
import { loadCredential, storedNames } from '../bridge/credentials.ts'
import { exchange, requireInstalled } from '../bridge/exchange.ts'
import { homeOf, launcherOf, privateFolder } from '../bridge/home.ts'
import { manifestText, otherIdsIn, type Registration, registrationsFor } from '../bridge/install.ts'
import { liveSockets } from '../bridge/sockets.ts'
import { exitCodes, messageOf, type Run, readArgs, UsageError } from '../command.ts'
import { visible } from '../terminal.ts'

/** One line of `countersign doctor`. A `note` is worth knowing, but only a `problem` makes the command fail. */
type Diagnosis = { verdict: 'ok' | 'note' | 'problem'; text: string }

const reinstall = 'Run: countersign bridge install'
const problem = (text: string): Diagnosis => ({ verdict: 'problem', text })

async function attempt(check: () => string | Promise<string>, subject = ''): Promise<Diagnosis> {
  try {
    return { verdict: 'ok', text: subject + (await check()) }
  } catch (error) {
    return problem(subject + messageOf(error))
  }
}

/** Starts the host as a browser would, with an empty environment. Given empty input, a working host exits with 0. */
function checkHost(home: string): string {
  requireInstalled(home)
  for (const folder of ['bin', 'sockets'] as const) privateFolder(home, folder)
  const { status } = spawnSync(launcherOf(home), { env: {}, input: '', timeout: 20_000 })
  if (status === 0) return `The host starts: ${launcherOf(home)}`
  throw new Error(`The host does not start. Node or the package may have moved since it was installed. ${reinstall}`)
}

function checkRegistration(home: string, registration: Registration): Diagnosis {
  const { browser, manifest } = registration
  if (!existsSync(manifest)) return problem(`It is not registered with ${browser}. ${reinstall}`)
  const otherIds = otherIdsIn(registration)
  const others = otherIds.length > 0 ? `, also for the extension ${otherIds.join(' and ')}` : ''
  if (readFileSync(manifest, 'utf8') === manifestText(home, otherIds))
    return { verdict: 'ok', text: `It is registered with ${browser}${others}.` }
  return problem(`${manifest} names another host, perhaps of another COUNTERSIGN_HOME. ${reinstall}`)
}

/** The command cannot tell which browser has the wallet, so problems become notes if any browser works. */
function checkRegistrations(home: string, registrations: Registration[], isRunning: boolean): Diagnosis[] {
  const results = registrations.map((registration) => checkRegistration(home, registration))
  if (results.length === 0)
    results.push(problem('Found no Chrome, Chromium, Brave or Edge. Name yours with --profile DIR.'))
  const works = isRunning || results.some(({ verdict }) => verdict === 'ok')
  return results.map((each) => (works && each.verdict === 'problem' ? { ...each, verdict: 'note' } : each))
}

const withoutRetry = () => ({ connectTimeoutMs: 0, close: AbortSignal.timeout(20_000) })

async function checkWallet(home: string, wallet: string): Promise<string> {
  return `Countersign ${await exchange(home, wallet, { type: 'version' }, withoutRetry())} is running (wallet ${wallet}).`
}

const context = z.object({
  accounts: z.array(z.string()),
  chains: z.array(z.object({ name: z.string() })),
  locked: z.boolean(),
})

async function checkAgent(home: string, agent: string): Promise<string> {
  const { wallet, credential } = loadCredential(home, agent)
  const request = { type: 'request' as const, agent, credential, json: '{"method":"countersign_getContext"}' }
  const { accounts, chains, locked } = context.parse(await exchange(home, wallet, request, withoutRetry()))
  const lockNote = locked ? ' The wallet is locked, so requests will wait.' : ''
  return `paired for ${accounts.join(', ')} on ${chains.map(({ name }) => name).join(', ')}.${lockNote}`
}

/** Checks each step that a request takes (host, browser, wallet, agent), and stops when later steps cannot work. */
async function* diagnose(home: string, registrations: Registration[]): AsyncGenerator<Diagnosis> {
  const host = await attempt(() => checkHost(home))
  yield host
  if (host.verdict === 'problem') return
  const running = await liveSockets(home)
  yield* checkRegistrations(home, registrations, running.length > 0)
  if (running.length === 0) {
    const advice =
      "Open the browser that has Countersign, and click its icon. Settings, under Agents, shows the browser's side. A build from a store needs: countersign bridge install --extension-id ID"
    return yield problem(`No wallet is running. ${advice}`)
  }
  for (const { wallet } of running) yield attempt(() => checkWallet(home, wallet))
  const agents = storedNames(home)
  if (agents.length === 0) yield { verdict: 'note', text: 'No agent is paired. Run: countersign pair NAME' }
  for (const agent of agents) yield attempt(() => checkAgent(home, agent), `agent:${agent}: `)
}

const options = {
  profile: { type: 'string' },
  rpc: { type: 'string', multiple: true },
  json: { type: 'boolean' },
} as const

/** The usual message for a stray argument quotes it, and here it may be a URL with an API key. */
function readFlags(args: string[]) {
  try {
    return readArgs(args, [], options).flags
  } catch (error) {
    const mayQuoteUrl = args.some((arg) => /[./]/.test(arg) && messageOf(error).includes(arg))
    throw mayQuoteUrl ? new UsageError('Give each URL after an --rpc of its own') : error
  }
}

export const run: Run = async (args) => {
  const { profile, rpc, json = false } = readFlags(args)
  if (rpc && profile !== undefined) throw new UsageError('--profile is for the bridge, and does not go with --rpc')
  if (rpc) return (await import('../rpc-doctor.ts')).checkRpcs(rpc, json)
  if (json) throw new UsageError('--json goes only with --rpc')
  const registrations = registrationsFor(profile)
  let isHealthy = true
  for await (const { verdict, text } of diagnose(homeOf(), registrations)) {
    console.log(`${verdict.padEnd(8)} ${visible(text)}`)
    if (verdict === 'problem') isHealthy = false
  }
  return isHealthy ? exitCodes.success : exitCodes.refused
}
