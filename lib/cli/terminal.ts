// Foreign text must not steer a terminal, start a line of its own, or hide from the reader.

const unseen = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu

export const visible = (text: string) => text.replace(unseen, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`)

const jsonEscape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`

/** Parses back to the same value. JSON.stringify has escaped the line breaks in strings, so the rest are its layout. */
export function visibleJson(value: unknown): string {
  const json = JSON.stringify(value, null, 2)
  return json.replace(unseen, (char) => (char === '\n' ? char : char.split('').map(jsonEscape).join('')))
}
