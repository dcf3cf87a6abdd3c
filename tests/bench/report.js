/** Prints a measurement with its verdict. A miss is a result, so it does not change the exit code. */
export const report = (isMet, line) => console.log(`${isMet ? 'ok    ' : 'MISSED'} ${line}`)

/** How many timed rounds to run: the command's first argument, or `usual`. */
export const roundsOr = (usual) => Math.max(0, Number.parseInt(process.argv[2], 10)) || usual
