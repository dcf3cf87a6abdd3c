import { findBrowsers, profileRegistration } from '../bridge/browsers.ts'
import { checkUp } from '../bridge/checkup.ts'
import { homeOf } from '../bridge/home.ts'
import { exitCodes, type Run, readArgs } from '../command.ts'
import { visible } from '../terminal.ts'

export const run: Run = async (args) => {
  const { profile } = readArgs(args, [], { profile: { type: 'string' } }).flags
  const registrations = profile === undefined ? findBrowsers() : [profileRegistration(profile)]
  let isWell = true
  for await (const { verdict, text } of checkUp(homeOf(), registrations)) {
    console.log(`${verdict.padEnd(8)} ${visible(text)}`)
    if (verdict === 'problem') isWell = false
  }
  return isWell ? exitCodes.success : exitCodes.refused
}
