const paths = {
  alert: 'M8 2.2 14.4 13.3H1.6ZM8 6.5v3M8 11.4v.1',
  archive: 'M2 3h12v3H2ZM3 6v7h10V6M6.5 8.7h3',
  block: 'M8 1.8a6.2 6.2 0 1 0 0 12.4A6.2 6.2 0 0 0 8 1.8ZM3.7 3.7l8.6 8.6',
  book: 'M3.2 12.6V3.4a1.4 1.4 0 0 1 1.4-1.4h8.2v12H4.6a1.4 1.4 0 0 1 0-2.8h8.2M6 5h4',
  check: 'm3 8.5 3.2 3.2L13 4.8',
  clock: 'M8 1.8a6.2 6.2 0 1 0 0 12.4A6.2 6.2 0 0 0 8 1.8ZM8 4.6V8l2.3 1.5',
  dollar: 'M8 1.6v12.8M11.2 5.2C10.4 2.6 4.9 2.9 4.9 5.7c0 3 6.3 1.6 6.3 4.7 0 2.8-5.8 3-6.5.3',
  down: 'm4 6 4 4 4-4',
  eye: 'M1.5 8C4.5 2.4 11.5 2.4 14.5 8 11.5 13.6 4.5 13.6 1.5 8ZM8 6.1a1.9 1.9 0 1 0 0 3.8 1.9 1.9 0 0 0 0-3.8Z',
  globe:
    'M8 1.8a6.2 6.2 0 1 0 0 12.4A6.2 6.2 0 0 0 8 1.8ZM1.8 8h12.4M8 1.8c-3.4 3.4-3.4 9 0 12.4 3.4-3.4 3.4-9 0-12.4Z',
  grant: 'M5.2 8.2a2.8 2.8 0 1 0 0 5.6 2.8 2.8 0 0 0 0-5.6ZM7.2 9l6.3-6.3M11.3 4.9l2 2',
  guard: 'M4.8 2.5H2.2v11h2.6M11.2 2.5h2.6v11h-2.6M5.5 8.1l1.8 1.8 3.2-3.5',
  in: 'M12 4l-8 8M4 5.5V12h6.5',
  info: 'M8 1.8a6.2 6.2 0 1 0 0 12.4A6.2 6.2 0 0 0 8 1.8ZM8 7.4V11M8 5v.1',
  layers: 'M8 2l6 3.2-6 3.2-6-3.2ZM2 8.1l6 3.2 6-3.2M2 11l6 3.2 6-3.2',
  left: 'm10 4-4 4 4 4',
  lock: 'M3.3 7.2h9.4v6.6H3.3ZM5.3 7.2V5a2.7 2.7 0 0 1 5.4 0v2.2',
  out: 'm4 12 8-8M5.5 4H12v6.5',
  person: 'M8 2.4a2.7 2.7 0 1 0 0 5.4 2.7 2.7 0 0 0 0-5.4ZM2.8 13.8c.6-4.6 9.8-4.6 10.4 0',
  picture: 'M2.3 2.8h11.4v10.4H2.3ZM2.3 11l3.4-3.4 3 3 1.8-1.8 3.2 3.2M10.6 5.7v.1',
  plug: 'M5.8 1.8V5m4.4-3.2V5M3.8 5h8.4v2.4a4.2 4.2 0 0 1-8.4 0ZM8 11.6v2.6',
  plus: 'M8 3v10M3 8h10',
  qr: 'M2.3 2.3h4.2v4.2H2.3ZM9.5 2.3h4.2v4.2H9.5ZM2.3 9.5h4.2v4.2H2.3ZM9.5 9.5h1.6v1.6M13.7 9.5v.1M9.5 13.7v-.1M12.2 13.7h1.5v-1.5',
  right: 'm6 4 4 4-4 4',
  search: 'M7 2.4a4.6 4.6 0 1 0 0 9.2 4.6 4.6 0 0 0 0-9.2ZM10.4 10.4l3.4 3.4',
  settings: 'M2 4.5h6m4 0h2M2 11.5h2m4 0h6M10 2.5a2 2 0 1 0 0 4 2 2 0 0 0 0-4ZM6 9.5a2 2 0 1 0 0 4 2 2 0 0 0 0-4Z',
  shield: 'M8 1.8l5.2 1.8v4.2c0 3-2.2 5.2-5.2 6.4C5 13 2.8 10.8 2.8 7.8V3.6ZM5.8 7.9l1.6 1.6 2.9-3',
  terminal: 'm3 4.5 3.5 3.5L3 11.5M8.5 12H13',
  usb: 'M4.2 6.2h7.6v8H4.2ZM5.7 6.2V1.8h4.6v4.4M8 9.2v2',
}

export type IconName = keyof typeof paths

/** An icon is hidden from screen readers, so the text beside it must carry the meaning. */
export function Icon({ name }: { name: IconName }) {
  return (
    <svg className="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  )
}

export const Spinner = () => <span className="spinner" aria-hidden="true" />

export const Mark = () => <img className="mark" src="/icon/mark.svg" alt="" />

export const Brand = () => (
  <span className="brand">
    <Mark />
    Countersign
  </span>
)
