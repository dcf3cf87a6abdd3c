// Escapes untrusted text, so that it cannot send terminal control codes, start a new line or hide characters.

const invisible = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu

export const visible = (text: string) => text.replace(invisible, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`)

const jsonEscape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`

/** The output parses to the same value. Raw line breaks are kept, since those in strings are already escaped. */
export function visibleJson(value: unknown): string {
  const json = JSON.stringify(value, null, 2)
  return json.replace(invisible, (char) => (char === '\n' ? char : char.split('').map(jsonEscape).join('')))
}
