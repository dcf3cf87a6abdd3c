/** EIP-6963 needs a version 4 UUID. Insecure pages lack crypto.randomUUID, but a blob URL ends in such a UUID. */
const newUuid = () => {
  const url = URL.createObjectURL(new Blob())
  URL.revokeObjectURL(url)
  return url.slice(-36)
}

/** A page that reads the property is looking for a wallet. To whoever sets it, it is an ordinary property. */
function offerAsEthereum(provider: object, onRead: () => void) {
  const ordinary = { configurable: true, enumerable: true }
  Reflect.defineProperty(window, 'ethereum', {
    ...ordinary,
    get() {
      onRead()
      return provider
    },
    set: (value) => void Reflect.defineProperty(window, 'ethereum', { ...ordinary, writable: true, value }),
  })
}

/** Announces by EIP-6963. `window.ethereum` is set only if it is free, and a later wallet may overwrite it. */
export function announce({ provider, preload }: { provider: object; preload(): void }, icon: string): void {
  const info = Object.freeze({ uuid: newUuid(), name: 'Countersign', rdns: 'dev.countersign', icon })
  const detail = Object.freeze({ info, provider })
  const dispatch = () => window.dispatchEvent(new CustomEvent('eip6963:announceProvider', { detail }))
  window.addEventListener('eip6963:requestProvider', dispatch)
  dispatch()
  if (!('ethereum' in window)) offerAsEthereum(provider, preload)
}
