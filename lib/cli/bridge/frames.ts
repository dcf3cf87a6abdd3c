import type { Readable } from 'node:stream'

// A native message is a 32-bit length in native byte order, then JSON. Chromium runs only on little-endian machines.

export function toFrame(message: unknown): Buffer {
  const body = Buffer.from(JSON.stringify(message))
  const head = Buffer.alloc(4)
  head.writeUInt32LE(body.length)
  return Buffer.concat([head, body])
}

export function readFrames<Message>(input: Readable, onMessage: (message: Message) => void): void {
  let length: number | undefined
  input.on('readable', () => {
    for (;;) {
      const wanted = length ?? 4
      const bytes: Buffer | null = input.read(wanted)
      if (bytes?.length !== wanted) return
      if (length !== undefined) onMessage(JSON.parse(bytes.toString()))
      length = length === undefined ? bytes.readUInt32LE() : undefined
    }
  })
}
