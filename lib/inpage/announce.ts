/** EIP-6963 wants a version 4 UUID, and crypto.randomUUID is missing on pages that are not secure. */
const newUuid = () => {
  const url = URL.createObjectURL(new Blob())
  URL.revokeObjectURL(url)
  return url.slice(-36)
}

/** EIP-6963. `window.ethereum` is set only if no other wallet has it, and stays open to one that comes later. */
export function announce(provider: object, icon: string): void {
  const info = Object.freeze({ uuid: newUuid(), name: 'Countersign', rdns: 'dev.countersign', icon })
  const detail = Object.freeze({ info, provider })
  const tell = () => window.dispatchEvent(new CustomEvent('eip6963:announceProvider', { detail }))
  window.addEventListener('eip6963:requestProvider', tell)
  tell()
  if (!('ethereum' in window)) Reflect.set(window, 'ethereum', provider)
}
