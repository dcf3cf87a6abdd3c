import { type Hex, size } from 'viem'
import { quote } from '../../action/parse.ts'
import { Refusal } from '../../action/refusal.ts'
import { textOf } from '../bytes.ts'
import { field, numbered } from '../fields.ts'
import { builtInSource, caution, type Field, opaque } from '../reading.ts'
import type { MessageDraft, SigningContext } from './draft.ts'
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

function checkClaims(site: string, address: string | undefined, { account, origin }: SigningContext): void {
  if (origin !== undefined && !isSiteOf(site, origin)) {
    throw mismatch(`The message signs in to ${quote(site, 256)}, but the request came from ${origin}.`)
  }
  if (account && address && address.toLowerCase() !== account.toLowerCase()) {
    throw mismatch(`The message signs in as ${address}, but the account that would sign it is ${account}.`)
  }
}

const words = (label: string, text?: string): Field[] => (text ? [field.foreign(label, text)] : [])
const time = (label: string, text?: string): Field[] => (text ? [field.time(label, BigInt(secondsOf(text)))] : [])

function readSignIn(signIn: SignIn, text: string, signer: SigningContext): MessageDraft {
  const { scheme, domain, address, statement, uri, expirationTime, resources = [] } = signIn
  const prefix = scheme ? `${scheme}://` : ''
  checkClaims(prefix + domain, address, signer)
  // A server's parser that searches for the header line could find a second one inside the statement.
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
    ...builtInSource('Sign-In with Ethereum'),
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
    cautions: isElsewhere ? [caution(`The message's URI is on another host, ${quote(uriHost)}.`)] : [],
  }
}

/** Sites often write a path after their host. One with a dot or an @ could name another host, and is kept. */
const withoutPath = (site: string) => site.replace(/(?<=[^/:])\/[\w/-]{0,256}$/, '')

/** The words of a greeting that could be taken for a site. A link to a page, such as the terms of use, cannot. */
function sitesIn(greeting: string[]): string[] {
  const isLink = (word: string) => /^https?:\/\/[\w.:-]+\/\w[^@]*$/i.test(word)
  return greeting
    .map((word) => word.replace(/^[("'“]+/, '').replace(/(?<![)"'”.,:;!?])[)"'”.,:;!?]+$/, ''))
    .filter((word) => /[\p{L}\d][.。](\p{L}{2}|\d+\.\d+\.\d)|localhost|:\/\//iu.test(word) && !isLink(word))
}

/**
 * A server with a lax parser may accept a sign-in that fails the grammar, so each site that the text could be taken to
 * name must be the requester's own. Returns whether there was one.
 */
function checkLooseClaims(text: string, signer: SigningContext): boolean {
  const visible = text.normalize('NFKC').replace(/\p{Default_Ignorable_Code_Point}/gu, '')
  const parts = visible.split(/wants\s+you\s+to\s+sign[\s-]*in\s+with/i)
  for (const [index, after] of parts.slice(1).entries()) {
    const [before, account] = [(parts[index] ?? '').trim(), /0x[0-9a-f]{40}/i.exec(after)?.[0]]
    // Text with neither a host nor an account, such as "Foo wants you to sign in with your wallet", is not a sign-in.
    if (!account && !/[.:]\S|localhost/i.test(before)) continue
    // A parser may take the site to be the last word before the phrase, or the first that looks like a host.
    const greeting = before.split(/\s+/)
    const last = greeting.pop() ?? ''
    if (account || /[.:]\S|localhost/i.test(last)) checkClaims(withoutPath(last), account, signer)
    const { origin } = signer
    const other = sitesIn(greeting).find((site) => origin !== undefined && !isSiteOf(withoutPath(site), origin))
    if (other) {
      throw mismatch(
        `This sign-in from ${origin} begins with ${quote(other, 256)}, which a server could take for its site. It can be signed without that greeting, or with it as the statement.`,
      )
    }
  }
  return parts.length > 1
}

const malformed = 'This looks like a sign-in, but it does not follow the standard. Read all of it before you sign.'

const sentenceMarks = String.raw`\w\s.,:;!?'"()/@#$%&+=\-¡¿«»£¥€\u2010-\u2027\u3001-\u303f\uff01-\uff1f\p{Extended_Pictographic}\ufe0f`
const writtenIn = (scripts: string) =>
  new RegExp(`^[${sentenceMarks}${scripts.replace(/\w+/g, '\\p{Script_Extensions=$&}').replaceAll(' ', '')}]*$`, 'u')
const spacedScripts = 'Latin Greek Cyrillic Armenian Georgian Hebrew Arabic Devanagari Bengali Tamil Hangul'
  .split(' ')
  .map(writtenIn)
const unspacedScripts = ['Han Hiragana Katakana', 'Thai'].map(writtenIn)

/**
 * Whether 32 bytes are text, and not a hash. About one hash in 2^35 is UTF-8 with no control character, which is few
 * enough to search for. So text beyond ASCII must be words of one script, which is rarer in a hash than ASCII is.
 */
function isSentence(text: string): boolean {
  const scripts = /\s/.test(text) ? [...spacedScripts, ...unspacedScripts] : unspacedScripts
  return /^[ -~\t\r\n]*$/.test(text) || scripts.some((script) => script.test(text))
}

export function readText(bytes: Hex, signer: SigningContext): MessageDraft {
  const text = textOf(bytes)
  if (text === undefined) throw opaque('The message is not UTF-8 text, so it could stand for anything.')
  if (size(bytes) === 32 && !isSentence(text)) {
    throw opaque('The message is 32 bytes that are not plain text, so it could be the hash of anything.')
  }
  const signIn = parseSignIn(text)
  if (signIn) return readSignIn(signIn, text, signer)
  const cautions = checkLooseClaims(text, signer) ? [caution(malformed)] : []
  const fields: Field[] = [{ ...field.foreign('Message', text), role: 'message' }]
  return { intent: 'Sign message', source: 'Plain text', isBuiltIn: true, fields, summary: fields, cautions }
}
