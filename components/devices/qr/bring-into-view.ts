/** A ref for what must be seen when it appears, though the owner may have scrolled past its place. */
export function bringIntoView(element: Element | null): void {
  element?.scrollIntoView({ block: 'nearest' })
}
