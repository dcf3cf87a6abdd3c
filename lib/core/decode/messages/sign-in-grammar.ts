import { type Address, checksumAddress } from 'viem'

// The grammar of EIP-4361. Lines are split first and checked one at a time, so that no pattern backtracks far.

export type SignIn = {
  scheme?: string
  domain: string
  address: Address
  statement?: string
  uri: string
  version: string
  chainId: bigint
  nonce: string
  issuedAt: string
  expirationTime?: string
  notBefore?: string
  requestId?: string
  resources?: string[]
}

// RFC 3986, appendix A.
const unreservedOrSubDelim = "\\w.~!$&'()*+,;=\\-"
const anyOf = (extra: string) => `(?:[${unreservedOrSubDelim}${extra}]|%[0-9A-Fa-f]{2})*`
const scheme = '[A-Za-z][A-Za-z0-9+.-]*'
const host = `\\[(?<ipv6>[0-9A-Fa-f:.]+)\\]|\\[[vV][0-9A-Fa-f]+\\.[${unreservedOrSubDelim}:]+\\]|${anyOf('')}`
const authority = `(?:${anyOf(':')}@)?(?:${host})(?::\\d*)?`
const hierarchy = `//${authority}(?:/${anyOf(':@/')})?|(?!//)${anyOf(':@/')}`

const authorityPattern = new RegExp(`^${authority}$`)
const uriPattern = new RegExp(`^${scheme}:(?:${hierarchy})(?:\\?${anyOf(':@/?')})?(?:#${anyOf(':@/?')})?$`)

function matches(pattern: RegExp, text: string): boolean {
  const match = pattern.exec(text)
  const ipv6 = match?.groups?.ipv6
  return match !== null && (ipv6 === undefined || URL.canParse(`http://[${ipv6}]`))
}

const dateTime = /^(\d{4}-\d\d-\d\d)T([01]\d|2[0-3]):[0-5]\d:([0-5]\d|60)(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$/i

/** RFC 3339. `Date` would roll 30 February over into March. */
function isDateTime(text: string): boolean {
  const date = dateTime.exec(text)?.[1]
  return date !== undefined && new Date(date).toJSON()?.slice(0, 10) === date
}

/** Unix seconds of a valid date-time. `Date` has no leap second, so that reads as the second before. */
export const secondsOf = (text: string) => Math.floor(Date.parse(text.toUpperCase().replace(':60', ':59')) / 1000)

const layout = new RegExp(
  [
    `^(?:(?<scheme>${scheme})://)?(?<domain>\\S+) wants you to sign in with your Ethereum account:`,
    '\n(?<address>0x[0-9A-Fa-f]{40})\n',
    `\n(?:(?<statement>[${unreservedOrSubDelim}:/?#[\\]@ ]*)\n)?`,
    '\nURI: (?<uri>.*)',
    '\nVersion: (?<version>1)',
    '\nChain ID: (?<chainId>\\d{1,78})',
    '\nNonce: (?<nonce>[A-Za-z0-9]{8,})',
    '\nIssued At: (?<issuedAt>.*)',
    '(?:\nExpiration Time: (?<expirationTime>.*))?',
    '(?:\nNot Before: (?<notBefore>.*))?',
    `(?:\nRequest ID: (?<requestId>${anyOf(':@')}))?`,
    '(?:\nResources:(?<resources>(?:\n- .*)*))?$',
  ].join(''),
)

type Lines = Omit<SignIn, 'chainId' | 'resources'> & { chainId: string; resources?: string }

export function parseSignIn(text: string): SignIn | undefined {
  const lines = layout.exec(text)?.groups as Lines | undefined
  if (!lines) return undefined
  const { domain, address, uri, issuedAt, expirationTime, notBefore } = lines
  const resources = lines.resources?.split('\n- ').slice(1)
  const isValid =
    matches(authorityPattern, domain) &&
    address === checksumAddress(address) &&
    [uri, ...(resources ?? [])].every((one) => matches(uriPattern, one)) &&
    [issuedAt, expirationTime, notBefore].every((one) => one === undefined || isDateTime(one))
  return isValid ? { ...lines, chainId: BigInt(lines.chainId), resources } : undefined
}
