import { lazy } from 'react'

// A device's libraries are large, and are other people's code, so a page loads them only when that device is used.

export const signing = {
  ledger: lazy(() => import('./ledger/signing.tsx').then((module) => ({ default: module.LedgerSigning }))),
  qr: lazy(() => import('./qr/signing.tsx').then((module) => ({ default: module.QrSigning }))),
}

export const pairing = {
  ledger: lazy(() => import('./ledger/pairing.tsx').then((module) => ({ default: module.LedgerPairing }))),
  qr: lazy(() => import('./qr/pairing.tsx').then((module) => ({ default: module.QrPairing }))),
}
