import type { BrowserContext, Page } from '@playwright/test'
import { extensionId } from '../cli/extension.ts'
import { codes } from '../core/action/rpc-error.ts'
import { browserAdvice } from './browser.ts'
import { ignoring, until } from './wait.ts'

export type GuardStatus = { isOn: boolean; pending?: object; delegate?: string; lacking: string[] }

/** The parts of the worker's answers that the fixture reads. */
type Results = {
  'vault.status': { state: 'absent' | 'damaged' | 'locked' | 'unlocked'; cause?: string }
  'accounts.list': { accounts: { address: string; signer: { kind: string } }[]; selected: `0x${string}` }
  'chains.list': { selected: number }
  'guard.setting': Pick<GuardStatus, 'pending'>
  'guard.status': GuardStatus
  'guard.turnOn': { id: string }
  'accounts.derive': { address: `0x${string}` }
  'sites.list': { origin: string; accounts: string[] }[]
  'journal.export': { lines: string[]; next?: number; checkpoint?: string }
  'inbox.list': { id: string; hash: string }[]
  'queue.view': { waiting: string[] } | null
}

export type OwnerCall = <Type extends string>(
  type: Type,
  params?: object,
  password?: string,
) => Promise<Type extends keyof Results ? Results[Type] : unknown>

type Reply = { result: never } | { error: { code: number; message: string } }
declare const chrome: { runtime: { sendMessage(message: object): Promise<Reply> } }

export const extensionUrl = (path: string) => `chrome-extension://${extensionId()}/${path}`

function callsFrom(page: Page): OwnerCall {
  return async (type, params = {}, password = undefined) => {
    const send = (message: object) => page.evaluate((sent) => chrome.runtime.sendMessage(sent), message)
    // Checking a password takes a second, so the password is sent only after the worker has refused for lack of it.
    let reply = await send({ type, params })
    if (password !== undefined && 'error' in reply && reply.error.code === codes.unauthorized)
      reply = await send({ type, params, password })
    if ('error' in reply) throw Object.assign(new Error(), reply.error, { message: `${type}: ${reply.error.message}` })
    return reply.result
  }
}

/** Sends owner messages from a tab on manifest.json, which has the extension's origin and loads at once. */
export async function asOwner<Result>(context: BrowserContext, work: (call: OwnerCall) => Promise<Result>) {
  const page = await context.newPage()
  try {
    // A browser that has just started may not have loaded the extension yet.
    await until(
      // Once a test has added a route, `goto` gives no response for an extension's page, although it has loaded.
      () =>
        page
          .goto(extensionUrl('manifest.json'))
          .then(() => true, ignoring(/ERR_BLOCKED_BY_CLIENT|interrupted by another/)),
      () => `The browser did not load Countersign. ${browserAdvice}`,
    )
    return await work(callsFrom(page))
  } finally {
    await page.close()
  }
}
