// The protocol between the extension, the native messaging host and a client of the host's socket.
//
// A client opens one connection for each request, sends one line of JSON, and gets one line back: `{ result }` or
// `{ error }`. Sending anything after the line withdraws the request. The host forwards the text without parsing it.

import { maxRequestBytes } from '../../core/action/parse.ts'

export const hostName = 'dev.countersign.bridge'
export const wireVersion = 1

/** A line holds the request's JSON as a string, and escaping it at most doubles its length. */
export const maxLineLength = 2 * maxRequestBytes + 4096

/** `chain` is the chain that the client last chose with wallet_switchEthereumChain. */
export type BridgeRequest =
  | { type: 'request'; agent: string; credential: string; chain?: number; json: string }
  | { type: 'pair'; agent: string; credential_hash: string }
  | { type: 'version' }

/** `key` is random. A client repeats it when it retries, so that the wallet recognises the request. */
export type RequestLine = BridgeRequest & { version: typeof wireVersion; key: string }

export type ToHost =
  { type: 'listen'; version: number; wallet: string } | { type: 'reply'; client: number; text: string }

export type FromHost =
  | { type: 'listening' }
  | { type: 'failed'; cause: string }
  | { type: 'text'; client: number; text: string }
  | { type: 'closed'; client: number }
