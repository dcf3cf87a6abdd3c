import { createHash } from 'node:crypto'
import { zeroHash } from 'viem'

// Writes lines as an outsider would, from docs/journal.md and not from the wallet's code.

export const entriesOf = (text) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line))

/** Returns a function that gives each entry its place in a new chain, and returns its line. */
function chainer() {
  let last = { seq: 0, hash: zeroHash }
  const bodyOf = ({ hash: _, ...entry }) => JSON.stringify({ ...entry, seq: last.seq + 1, prev: last.hash })
  function link(entry) {
    const body = bodyOf(entry)
    last = { seq: last.seq + 1, hash: `0x${createHash('sha256').update(body).digest('hex')}` }
    return `${body.slice(0, -1)},"hash":"${last.hash}"}`
  }
  return Object.assign(link, { bodyOf })
}

/** What a forger without the key can do: every number and hash is true, and the signature is the old one. */
export const rechained = (entries) => `${entries.map(chainer()).join('\n')}\n`

/** What a forger with a key of their own can do. The last entry must be the checkpoint. */
export async function resigned(entries) {
  const scheme = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' }
  const hex = (buffer) => `0x${Buffer.from(buffer).toString('hex')}`
  const { publicKey, privateKey } = await crypto.subtle.generateKey(scheme, false, ['sign'])
  const link = chainer()
  const lines = entries.slice(0, -1).map(link)
  const { signature: _, ...old } = entries.at(-1)
  const checkpoint = { ...old, public_key: hex(await crypto.subtle.exportKey('raw', publicKey)) }
  const signature = hex(await crypto.subtle.sign(scheme, privateKey, Buffer.from(link.bodyOf(checkpoint))))
  return `${[...lines, link({ ...checkpoint, signature })].join('\n')}\n`
}
