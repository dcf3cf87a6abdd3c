import { existsSync, rmSync } from 'node:fs'
import { findBrowsers, profileRegistration, type Registration } from '../bridge/browsers.ts'
import { homeOf } from '../bridge/home.ts'
import { installHost } from '../bridge/install.ts'
import { exitCodes, type Run, readArgs, UsageError, warn } from '../command.ts'
import { visible } from '../terminal.ts'

function install(home: string, registrations: Registration[]) {
  if (registrations.length === 0) {
    warn('Found no Chrome, Chromium, Brave or Edge. Start your browser once, or name its folder with --profile DIR.')
    return exitCodes.refused
  }
  installHost(home, registrations)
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
  const { operands, flags } = readArgs(args, ['install, uninstall or doctor'], { profile: { type: 'string' } })
  const [[verb], { profile }] = [operands, flags]
  if (verb === 'doctor') return (await import('./doctor.ts')).run(profile === undefined ? [] : [`--profile=${profile}`])
  if (verb !== 'install' && verb !== 'uninstall') throw new UsageError(`"${verb}" is not install, uninstall or doctor`)
  const home = homeOf()
  const registrations = profile === undefined ? findBrowsers() : [profileRegistration(profile)]
  return verb === 'install' ? install(home, registrations) : uninstall(registrations)
}
