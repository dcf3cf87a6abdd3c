/** A short URL part with no digit is probably a word, such as "base", without which an error would be unclear. */
const mayBeKey = (part: string) => part.length >= (/\d/.test(part) ? 4 : 8)

/** Some providers make the key a subdomain. A label such as "arb1" or "eu-central-1" has no run this long. */
const isKeyLabel = (label: string) => /(?=[a-z]*\d)[a-z\d]{12}|[a-z]{24}/.test(label)

/** The last two labels are kept whatever they are, because they say whose server it is. */
const keysInHost = ({ hostname }: URL) => hostname.split('.').slice(0, -2).filter(isKeyLabel)

/** The URL's host as cards, the journal and requesters may see it. */
export function hostWithoutKeys(url: string, mask = '…'): string {
  const parsed = new URL(url)
  return keysInHost(parsed).reduce((host, key) => host.replace(key, mask), parsed.host)
}

/** The mask is a word, so that the result is still a valid URL. */
export const originWithoutKeys = (url: string) => `${new URL(url).protocol}//${hostWithoutKeys(url, 'redacted')}`

/** A key in hex may be echoed with or without its 0x, and is not the start of longer hex. */
function patternOf(secret: string): string {
  const digits = /^(?:0x)?([\da-f]+)$/i.exec(secret)?.[1]
  return digits ? `(?:0x)?${digits}(?![\\da-f])` : secret.replace(/\W/g, '\\$&')
}

type Redact = (text: string) => string

/**
 * Removes the URL's API key from a text. Servers may echo the key as sent, URL-decoded or URL-encoded, and in any
 * letter case. Other hex stays whole, because revert data may hold a short part of the URL, such as "8453", by chance.
 */
export function apiKeyRedactor(url: string): Redact {
  const parsed = new URL(url)
  const parts = [...keysInHost(parsed), ...`${parsed.pathname}${parsed.search}`.split(/[/?&=]/)]
  const decoded = parts.flatMap((part) =>
    [part, part.replaceAll('+', '%2B')].flatMap((each) => [...new URLSearchParams(each).keys()]),
  )
  const secrets = [...parts, ...decoded, ...parts.map(encodeURIComponent)]
    .filter(mayBeKey)
    .sort((a, b) => b.length - a.length)
  const pattern = new RegExp([...secrets.map(patternOf), '(\\b0x[\\da-f]+\\b)'].join('|'), 'gi')
  return (text) => text.replace(pattern, (_, hex?: string) => hex ?? '…')
}

const maxDataDepth = 8

/** Redacts every string in an error's `data`, which sites are given. */
export function redactData(data: unknown, redact: Redact, depth = 0): unknown {
  if (typeof data === 'string') return redact(data)
  if (typeof data !== 'object' || data === null) return data
  if (depth === maxDataDepth) return undefined
  const within = (inner: unknown) => redactData(inner, redact, depth + 1)
  if (Array.isArray(data)) return data.map(within)
  return Object.fromEntries(Object.entries(data).map(([name, inner]) => [redact(name), within(inner)]))
}
