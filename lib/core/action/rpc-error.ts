/** JSON-RPC, EIP-1193 and EIP-5792 error codes. */
export const codes = {
  reverted: 3,
  rejected: 4001,
  unauthorized: 4100,
  unsupportedMethod: 4200,
  disconnected: 4900,
  chainDisconnected: 4901,
  unknownChain: 4902,
  unsupportedCapability: 5700,
  unsupportedChain: 5710,
  duplicateId: 5720,
  unknownBundle: 5730,
  bundleTooLarge: 5740,
  atomicityUnsupported: 5760,
  notSent: -32000,
  invalidInput: -32000,
  resourceUnavailable: -32002,
  refused: -32003,
  limitExceeded: -32005,
  invalidRequest: -32600,
  invalidParams: -32602,
  internal: -32603,
} as const

export type ErrorJson = { code: number; message: string; data?: unknown }

/** An error whose message is written for the caller and is safe to give them. */
export class RpcError extends Error {
  readonly code: number
  readonly data: unknown

  constructor(code: number, message: string, data?: unknown) {
    super(message)
    this.code = code
    this.data = data
  }
}

export const invalidParams = (message: string) => new RpcError(codes.invalidParams, message)
