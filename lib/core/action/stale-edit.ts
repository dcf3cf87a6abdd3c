import { invalidParams } from './rpc-error.ts'

/** Refuses an edit that was made from a view that another tab has since made stale. */
export const changedElsewhere = (what: string) =>
  invalidParams(`${what} elsewhere meanwhile, so nothing was saved. Close this to see how it is now.`)
