/** EIP-6963 needs a version 4 UUID. Insecure pages lack crypto.randomUUID, but a blob URL ends in such a UUID. */
const newUuid = () => {
  const url = URL.createObjectURL(new Blob())
  URL.revokeObjectURL(url)
  return url.slice(-36)
}

/** Announces by EIP-6963. `window.ethereum` is set only if it is free, and a later wallet may overwrite it. */
export function announce(provider: object, icon: string): void {
  const info = Object.freeze({ uuid: newUuid(), name: 'Countersign', rdns: 'dev.countersign', icon })
  const detail = Object.freeze({ info, provider })
  const dispatch = () => window.dispatchEvent(new CustomEvent('eip6963:announceProvider', { detail }))
  window.addEventListener('eip6963:requestProvider', dispatch)
  dispatch()
  if (!('ethereum' in window)) Reflect.set(window, 'ethereum', provider)
}
