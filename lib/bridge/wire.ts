// What the extension, the native host and a client of the socket agree on.
//
// A client opens one connection for one request, and sends it as a line of JSON. It gets one line back, `{ result }`
// or `{ error }`. Anything that it sends after its line withdraws the request. The host carries text, and reads none.

import { maxRequestBytes } from '../action/request-size.ts'

export const hostName = 'dev.countersign.bridge'
export const wireVersion = 1

/** A request is JSON inside JSON, which at most doubles its length. */
export const maxLineLength = 2 * maxRequestBytes + 4096

/** `key` is random, and the same when the request is repeated. `chain` is the one that the client switched to. */
export type Ask =
  | { type: 'request'; agent: string; credential: string; chain?: number; json: string }
  | { type: 'pair'; agent: string; credential_hash: string }
  | { type: 'version' }

export type Line = Ask & { version: typeof wireVersion; key: string }

export type ToHost =
  { type: 'listen'; version: number; wallet: string } | { type: 'reply'; client: number; text: string }

export type FromHost =
  | { type: 'listening' }
  | { type: 'failed'; cause: string }
  | { type: 'text'; client: number; text: string }
  | { type: 'closed'; client: number }
