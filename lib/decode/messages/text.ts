import { type Hex, size } from 'viem'
import { quote } from '../../action/parse.ts'
import { Refusal } from '../../action/refusal.ts'
import { textOf } from '../bytes.ts'
import { field, numbered } from '../fields.ts'
import { type Field, opaque } from '../reading.ts'
import type { MessageDraft, Signer } from './draft.ts'
import { parseSignIn, type SignIn, secondsOf } from './sign-in-grammar.ts'

const mismatch = (message: string) => new Refusal('DOMAIN_MISMATCH', message)
const urlOf = (text: string) => (URL.canParse(text) ? new URL(text) : undefined)
const isLoopback = ({ hostname }: URL) => /^((.+\.)?localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)

/** EIP-4361 assumes https where the message has no scheme. A site on loopback may leave out its scheme and its port. */
function isSiteOf(site: string, origin: string): boolean {
  const actual = urlOf(origin)
  const [, scheme, domain] = /^(?:([a-z][\w+.-]*:)\/\/)?([^\s/\\?#]+)$/i.exec(site) ?? []
  if (!actual || !domain) return false
  const local = isLoopback(actual)
  const claimed = urlOf(`${scheme ?? (local ? actual.protocol : 'https:')}//${domain}`)
  if (claimed?.protocol !== actual.protocol || claimed.hostname !== actual.hostname) return false
  return claimed.port === actual.port || (local && !/:\d+$/.test(domain))
}

function checkClaims(site: string, address: string | undefined, { account, origin }: Signer): void {
  if (origin !== undefined && !isSiteOf(site, origin)) {
    throw mismatch(`The message signs in to ${quote(site, 256)}, but the request came from ${origin}.`)
  }
  if (account && address && address.toLowerCase() !== account.toLowerCase()) {
    throw mismatch(`The message signs in as ${address}, but the account that would sign it is ${account}.`)
  }
}

const words = (label: string, text?: string): Field[] => (text ? [field.foreign(label, text)] : [])
const time = (label: string, text?: string): Field[] => (text ? [field.time(label, secondsOf(text))] : [])

function readSignIn(signIn: SignIn, text: string, signer: Signer): MessageDraft {
  const { scheme, domain, address, statement, uri, expirationTime, resources = [] } = signIn
  const prefix = scheme ? `${scheme}://` : ''
  checkClaims(prefix + domain, address, signer)
  // A parser that searches for the first line could find it in the statement.
  for (const before of statement?.split(/ wants you to sign in with your Ethereum account/i).slice(0, -1) ?? []) {
    checkClaims(before.split(' ').at(-1) ?? '', undefined, signer)
  }
  // In "bank.example@evil.example" the site is what follows the @.
  const host = domain.slice(domain.indexOf('@') + 1)
  const summary = [
    field.foreign('Site', prefix + host),
    ...words('Statement', statement),
    ...numbered(resources, (resource) => words('Resource', resource)),
    ...time('Not before', signIn.notBefore),
    ...time('Expires', expirationTime),
  ]
  const uriHost = /^https?:/i.test(uri) ? urlOf(uri)?.hostname : undefined
  const isElsewhere = uriHost !== undefined && uriHost !== urlOf(`https://${host}`)?.hostname
  return {
    intent: 'Sign in',
    source: 'Built-in Sign-In with Ethereum decoder',
    summary,
    fields: [
      ...summary,
      field.address('Account', address),
      field.foreign('URI', uri),
      field.text('Chain ID', signIn.chainId),
      field.foreign('Nonce', signIn.nonce),
      ...time('Issued', signIn.issuedAt),
      ...words('Request ID', signIn.requestId),
      field.foreign('Full text', text),
    ],
    deadline: expirationTime === undefined ? undefined : BigInt(secondsOf(expirationTime)),
    cautions: isElsewhere ? [`The message's URI is on another host, ${quote(uriHost)}.`] : [],
  }
}

/**
 * A server with a lax parser may accept a sign-in that fails the grammar, so each site that the text could be taken to
 * name must be the requester's own. Returns whether there was one.
 */
function checkLooseClaims(text: string, signer: Signer): boolean {
  const visible = text.normalize('NFKC').replace(/\p{Default_Ignorable_Code_Point}/gu, '')
  const parts = visible.split(/wants\s+you\s+to\s+sign[\s-]*in\s+with/i)
  for (const [index, after] of parts.slice(1).entries()) {
    const [before, account] = [(parts[index] ?? '').trim(), /0x[0-9a-f]{40}/i.exec(after)?.[0]]
    // With neither a host nor an account, as in "Foo wants you to sign in with your wallet", it is only a sentence.
    if (!account && !/[.:]\S|localhost/i.test(before)) continue
    // A parser may take everything before the phrase as the site, or only the last word: they must be the same.
    checkClaims(before, account, signer)
  }
  return parts.length > 1
}

const malformed = 'This looks like a sign-in, but it does not follow the standard. Read all of it before you sign.'

export function readText(bytes: Hex, signer: Signer): MessageDraft {
  const text = textOf(bytes)
  if (text === undefined) throw opaque('The message is not UTF-8 text, so it could stand for anything.')
  if (size(bytes) === 32 && !/^[ -~]*$/.test(text)) {
    throw opaque('The message is 32 bytes that are not plain text, so it could be the hash of anything.')
  }
  const signIn = parseSignIn(text)
  if (signIn) return readSignIn(signIn, text, signer)
  const cautions = checkLooseClaims(text, signer) ? [malformed] : []
  const fields = [field.foreign('Message', text)]
  return { intent: 'Sign message', source: 'Plain text', fields, summary: fields, cautions }
}
