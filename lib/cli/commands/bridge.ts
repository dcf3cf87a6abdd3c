import { existsSync, rmSync } from 'node:fs'
import { homeOf } from '../bridge/home.ts'
import { installHost, type Registration, registrationsFor } from '../bridge/install.ts'
import { exitCodes, type Run, readArgs, refuse, UsageError, warn } from '../command.ts'
import { visible } from '../terminal.ts'

/** Accepts the bare id, or a URL that contains it, such as the store's page or one of the extension's own pages. */
function idIn(typed: string): string {
  const [id] = typed.toLowerCase().match(/\b[a-p]{32}\b/) ?? []
  if (id) return id
  throw new UsageError('--extension-id: must be 32 letters from a to p, as chrome://extensions shows it')
}

function install(home: string, registrations: Registration[], otherId: string | undefined) {
  if (registrations.length === 0) {
    return refuse(
      'Found no Chrome, Chromium, Brave or Edge. Start your browser once, or name its folder with --profile DIR.',
    )
  }
  installHost(home, registrations, otherId)
  for (const { browser, manifest } of registrations) console.log(visible(`Registered with ${browser}: ${manifest}`))
  console.error('Next: countersign pair NAME')
  return exitCodes.success
}

function uninstall(registrations: Registration[]) {
  const present = registrations.filter(({ manifest }) => existsSync(manifest))
  for (const { browser, manifest } of present) {
    rmSync(manifest, { force: true })
    console.log(visible(`Removed from ${browser}: ${manifest}`))
  }
  if (present.length === 0) warn('The host was not registered.')
  else console.error('A browser that is running keeps its bridge until it quits. Agents stay paired until revoked.')
  return exitCodes.success
}

export const run: Run = async (args) => {
  const { operands, flags } = readArgs(args, ['install, uninstall or doctor'], {
    profile: { type: 'string' },
    'extension-id': { type: 'string' },
  })
  const [[verb], { profile, 'extension-id': typedId }] = [operands, flags]
  if (typedId !== undefined && verb !== 'install') throw new UsageError('--extension-id goes only with install')
  if (verb === 'doctor') return (await import('./doctor.ts')).run(profile === undefined ? [] : [`--profile=${profile}`])
  if (verb !== 'install' && verb !== 'uninstall') throw new UsageError(`"${verb}" is not install, uninstall or doctor`)
  const [home, otherId] = [homeOf(), typedId === undefined ? undefined : idIn(typedId)]
  const registrations = registrationsFor(profile)
  return verb === 'install' ? install(home, registrations, otherId) : uninstall(registrations)
}
