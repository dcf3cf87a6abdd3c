import { exitCodes, type Run, readArgs } from '../command.ts'
import { extensionPath } from '../extension.ts'

export const run: Run = async (args) => {
  readArgs(args, [])
  console.log(extensionPath())
  return exitCodes.success
}
