import { UR, UREncoder } from '@ngraveio/bc-ur'
import { encode } from 'cborg'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { pairingCode } from '../../../components/devices/qr/accounts.ts'
import { frameReader, framesIn } from '../../../components/devices/qr/ur.ts'
import { framesOf, keystone } from '../../support/keystone.js'

const [list, otherList] = [keystone().ledgerLive(), keystone({ passphrase: 'other' }).ledgerLive()]
const hexOf = (bytes) => Buffer.from(bytes).toString('hex')
const whole = hexOf(list.toCBOR())
const frames = framesOf(list, { bytes: 200 })

function firstIn(scanned, read = frameReader(pairingCode)) {
  for (const frame of scanned) {
    const { cbor } = read(frame)
    if (cbor) return hexOf(cbor)
  }
}

/** A frame with a right checksum, whatever it declares. */
function declaring(sequence, ...part) {
  const single = UREncoder.encodeSinglePart(new UR(Buffer.from(encode(part)), 'crypto-account'))
  return single.replace('/', `/${sequence}/`)
}

test('frames in any order, with some missing, give the same bytes', () => {
  const long = framesOf(list, { bytes: 100, extra: 80 })
  const some = fc.shuffledSubarray(long, { minLength: 50 })
  fc.assert(
    fc.property(some, (scanned) => firstIn(scanned) === whole),
    { seed: 4527, numRuns: 30 },
  )
})

test('progress counts each part once', () => {
  const read = frameReader(pairingCode)
  expect([frames[2], frames[2], frames[0]].map(read)).toEqual([1, 1, 2].map((count) => ({ read: count, parts: 5 })))
})

test('the frames of other URs, of the same length or not, block nothing', () => {
  const others = framesOf(otherList, { bytes: 200 })
  expect(firstIn(frames.flatMap((frame, index) => [others[index % 3], frame]))).toBe(whole)
  const strays = Array.from({ length: 30 }, (_, index) => framesOf(otherList, { bytes: 20 + index })[0])
  expect(firstIn([...strays, ...frames])).toBe(whole)
})

describe('a bad frame is refused, and what was read is kept', () => {
  const ten = new Uint8Array(10)
  test.each([
    ['billions of parts', declaring('1-4000000000', 1, 4e9, 100, 1, ten), 'over the limit'],
    ['gigabytes', declaring('1-2', 1, 2, 4e9, 1, ten), 'over the limit'],
    ['a count that only its body declares', declaring('1-2', 1, 200, 2000, 1, ten), 'damaged'],
    ['a count that does not fit its length', declaring('1-2', 1, 2, 900, 1, ten), 'damaged'],
    ['no bytes', declaring('1-2', 1, 2, 20, 1, new Uint8Array()), 'damaged'],
    ['a number in place of its bytes', declaring('1-2', 1, 2, 20, 1, 4e9), 'damaged'],
    ['a wrong checksum of the whole', declaring('1-1', 1, 1, 10, 1, ten), 'damaged'],
    ['a frame that is cut short', frames[1].slice(0, -6), 'damaged'],
    ['one huge frame', `ur:crypto-account/${'ae'.repeat(20_000)}`, 'over the limit'],
    ['a link', 'https://example.test', 'does not pair'],
  ])('%s', (_, bad, cause) => {
    const read = frameReader(pairingCode)
    read(frames[0])
    expect(() => read(bad)).toThrow(cause)
    expect(firstIn(frames.slice(1), read)).toBe(whole)
  })
})

describe('pasted text', () => {
  const wrap = (frame) => frame.replace(/.{60}/g, '$&\r\n')
  const [single] = framesOf(list)
  test.each([
    ['one frame', single],
    ['lower case', frames.join('\n').toLowerCase()],
    ['mixed case', frames.join(' ').replace(/[A-M]/g, (letter) => letter.toLowerCase())],
    ['a byte order mark and blank lines', `\ufeff\r\n\t${frames.join('\r\n\r\n\u00a0')}\u200b \r\n`],
    ['backwards, with duplicates', [frames[4], ...frames.toReversed(), frames[0]].join(',')],
    ['no separator', frames.join('')],
    ['a JSON list', JSON.stringify(frames)],
    ['wrapped lines', frames.map(wrap).join('\n')],
    ['groups of four letters', single.replace(/(?<=\/.*)[A-Z]{4}/g, '$& ')],
    [
      'stray lines',
      `Your: codes\n${frames.map((frame, index) => `frame ${index}: ${wrap(frame)}`).join('\n')}\nalso end`,
    ],
  ])('%s', (_, text) => expect(firstIn(framesIn(text))).toBe(whole))

  test('text with no code, or too much text, is refused', () => {
    expect(() => framesIn('')).toThrow('begins with “UR:”')
    expect(() => framesIn('0x1234')).toThrow('begins with “UR:”')
    expect(() => framesIn(single.repeat(100))).toThrow('over 100,000 characters')
  })
})
