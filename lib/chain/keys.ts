/** A short part with no digit is a word, such as "base", that an error needs in order to be understood. */
const mayBeKey = (part: string) => part.length >= (/\d/.test(part) ? 4 : 8)

/** Servers quote a bad key back in their errors: as it was sent or decoded, and in either case. */
export function withoutKeys(message: string, url: string): string {
  const { pathname, search } = new URL(url)
  const parts = `${pathname}${search}`.split(/[/?&=]/)
  const decoded = parts.flatMap((part) =>
    [part, part.replaceAll('+', '%2B')].flatMap((each) => [...new URLSearchParams(each).keys()]),
  )
  const secrets = [...parts, ...decoded].filter(mayBeKey).sort((a, b) => b.length - a.length)
  return secrets.reduce((text, secret) => text.replace(new RegExp(secret.replace(/\W/g, '\\$&'), 'gi'), '…'), message)
}
