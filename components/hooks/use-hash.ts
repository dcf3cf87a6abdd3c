import { useSyncExternalStore } from 'react'

function subscribe(onChange: () => void) {
  window.addEventListener('hashchange', onChange)
  return () => window.removeEventListener('hashchange', onChange)
}

/** The parts of the page's address: `#journal/12` has the section `#journal` and the item `12`. */
export function useHash(): { section?: string; item?: string } {
  const [section, item] = useSyncExternalStore(subscribe, () => location.hash).split('/')
  return { section, item }
}
