import { RpcError } from '../../action/rpc-error.ts'
import { parseName } from '../bridge/credentials.ts'
import { homeOf } from '../bridge/home.ts'
import { pair } from '../bridge/pair.ts'
import { exitCodes, type Run, readArgs, warn } from '../command.ts'

export const run: Run = async (args) => {
  const name = parseName(readArgs(args, ['NAME']).operands[0])
  try {
    await pair(homeOf(), name, {
      onCode(code) {
        console.log(`Code: ${code}`)
        console.error('Go to your browser, and pair if Countersign shows the same code.')
      },
      onSilence: () => console.error("No wallet has answered yet. If the browser is open, click Countersign's icon."),
    })
  } catch (error) {
    if (!(error instanceof RpcError)) throw error
    warn(error.message)
    return exitCodes.refused
  }
  console.log(`Paired as agent:${name}`)
  return exitCodes.success
}
