// The browser's own compression. Its format ends in a checksum, so damaged bytes fail to inflate.
// Both functions wait for streams, so neither can be called inside a database transaction that has more to do.

export type Deflated = Uint8Array<ArrayBuffer>

export async function deflate(text: string): Promise<Deflated> {
  const stream = new Blob([text]).stream().pipeThrough(new CompressionStream('deflate'))
  const deflated = new Uint8Array(await new Response(stream).arrayBuffer())
  // The caller is about to discard the text.
  if ((await inflate(deflated)) !== text) throw new Error('Compressed data did not read back as it was written.')
  return deflated
}

export const inflate = (deflated: Deflated): Promise<string> =>
  new Response(new Blob([deflated]).stream().pipeThrough(new DecompressionStream('deflate'))).text()
