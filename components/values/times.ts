const format = (options: Intl.DateTimeFormatOptions) => new Intl.DateTimeFormat('en', { hourCycle: 'h23', ...options })

/** In the device's time zone. */
export const times = {
  date: format({ dateStyle: 'medium' }),
  clock: format({ timeStyle: 'medium' }),
  withoutYear: format({ month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' }),
  toTheMinute: format({ dateStyle: 'medium', timeStyle: 'short' }),
  toTheSecond: format({ dateStyle: 'medium', timeStyle: 'medium' }),
}
