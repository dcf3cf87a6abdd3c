const maxLength = 10

/**
 * An exact, grouped number made to fit on a list's line. Digits that are left out are marked with an ellipsis, and a
 * whole part that is too long becomes a power of ten, so that the size is never hidden.
 */
export function briefNumber(number: string): string {
  const [, whole, fraction = ''] = /^([\d,]+)(?:\.(\d+))?$/.exec(number) ?? []
  if (!whole || number.length <= maxLength) return number
  const digits = whole.replaceAll(',', '')
  if (digits.length > 12) return `${digits[0]}.${digits.slice(1, 3)}…e${digits.length - 1}`
  if (whole === '0' && fraction.search(/[1-9]/) >= 8) return '<0.00000001'
  const kept = whole === '0' ? fraction.search(/[1-9]/) + 4 : Math.max(2, 6 - digits.length)
  return fraction.length <= kept ? number : `${whole}.${fraction.slice(0, kept)}…`
}
