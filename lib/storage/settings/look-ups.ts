import { httpUrl } from '../../core/action/primitives.ts'
import { originWithoutKeys } from '../../core/action/redact.ts'
import { type Reader, write } from '../database.ts'
import { append } from '../journal/journal.ts'
import { preferences } from './preferences.ts'

const defaultServer = 'https://sourcify.dev/server'

/** The API's paths are added to the end of this URL. */
export const serverUrl = httpUrl.refine(
  (url) => !/[?#]/.test(url),
  'must not have a query or a fragment: leave out the ? or # and all that follows it',
)

export const isPublicServer = (url: string) => /^(www\.)?sourcify\.dev\.?$/.test(new URL(url).hostname)

/** `isAllowed` is undefined until the owner has chosen, and look-ups are off until then. */
export async function lookUpSettings(reader: Reader) {
  const { lookUps: isAllowed, sourcify: server = defaultServer } = await preferences.get(reader)
  return { isAllowed, server }
}

/** The policy version stays as it is, because a card keeps the answers that it was drawn with. */
export function changeLookUps(change: { lookUps: boolean } | { sourcify: string }): Promise<void> {
  return write(async (writer) => {
    await preferences.put(writer, { ...(await preferences.get(writer)), ...change })
    const { isAllowed = false, server } = await lookUpSettings(writer)
    await append(writer, { event: 'look_ups_set', look_ups: { allowed: isAllowed, server: originWithoutKeys(server) } })
  })
}
