#!/usr/bin/env node
import { type ExitCode, exitCodes, messageOf, packageVersion, UsageError, warn } from './command.ts'
import { type Command, commands } from './command-list.ts'

const usageOf = ({ name, args }: Command) => `countersign ${name} ${args}`.trim()
const helpOf = (command: Command) => `  ${usageOf(command)}\n      ${command.summary}`
const isHelpFlag = (arg: string) => arg === '--help' || arg === '-h'

const help = `Usage:
${commands.map(helpOf).join('\n')}
  countersign --help, --version

A FILE is UTF-8 text, and - is standard input.
Exit status: 0 for success, 1 for a refusal or a failed check, 2 for bad usage or unreadable input.`

function print(text: string): ExitCode {
  console.log(text)
  return exitCodes.success
}

async function main([name, ...args]: string[]): Promise<ExitCode> {
  if (name === '--version' || name === '-v') return print(packageVersion())
  if (name === 'help' || isHelpFlag(name ?? '')) return print(help)
  const command = commands.find((known) => known.name === name)
  if (!command) {
    if (name !== undefined) warn(`"${name}" is not a command`)
    console.error(help)
    return exitCodes.badInput
  }
  if (args.some(isHelpFlag)) return print(`Usage:\n${helpOf(command)}`)
  try {
    return await (await command.load()).run(args)
  } catch (error) {
    warn(messageOf(error))
    if (error instanceof UsageError) console.error(`Usage: ${usageOf(command)}`)
    return exitCodes.badInput
  }
}

process.exitCode = await main(process.argv.slice(2))
