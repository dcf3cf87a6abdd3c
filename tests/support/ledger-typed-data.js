import { concat, keccak256 } from 'viem'

// The Ethereum app's EIP712 SEND STRUCT DEFINITION and SEND STRUCT IMPLEMENTATION commands. The hashes are made from
// the bytes that arrive, without a library's EIP-712 code, so they show what a device would sign.

const hash = (bytes) => keccak256(bytes, 'bytes')
const baseNames = [undefined, 'int', 'uint', 'address', 'bool', 'string', 'bytes', 'bytes']

/** Reads an APDU's data from the front, and throws past its end. */
export function reader(data) {
  let at = 0
  function take(length) {
    if (at + length > data.length) throw new RangeError('The data ends too soon.')
    at += length
    return data.subarray(at - length, at)
  }
  return { take, byte: () => take(1)[0], rest: () => take(data.length - at) }
}

function parseField(data) {
  const { take, byte } = reader(data)
  const description = byte()
  const code = description & 0x0f
  const base = baseNames[code] ?? take(byte()).toString()
  const size = description & 0x40 ? byte() : undefined
  const levels = Array.from({ length: description & 0x80 ? byte() : 0 }, () => (byte() === 1 ? byte() : ''))
  const width = size === undefined ? '' : base === 'bytes' ? size : size * 8
  const type = base + width + levels.map((level) => `[${level}]`).join('')
  return { isStruct: code === 0, base, size, levels, type, name: take(byte()).toString() }
}

function encodeValue({ base, size }, value) {
  if (base === 'string' || (base === 'bytes' && size === undefined)) return hash(value)
  if (value.length > (size ?? 20)) throw new RangeError('The value is too long for its type.')
  const isNegative = base === 'int' && value.length === size && value[0] >= 0x80
  const padding = Buffer.alloc(32 - value.length, isNegative ? 0xff : 0)
  return Buffer.concat(base === 'bytes' ? [value, padding] : [padding, value])
}

export function typedDataReceiver() {
  const structs = new Map()
  const hashes = []
  let defining, walk, partial

  function typeHash(name) {
    const used = new Set([name])
    for (const each of used) for (const field of structs.get(each)) if (field.isStruct) used.add(field.base)
    const members = (each) => structs.get(each).map((field) => `${field.type} ${field.name}`)
    const names = [name, ...[...used].slice(1).sort()]
    return hash(Buffer.from(names.map((each) => `${each}(${members(each)})`).join('')))
  }

  // These yield what must come next, 'array' or 'field', and are given it.
  function* hashField(field, levels) {
    if (levels.length === 0) return field.isStruct ? yield* hashStruct(field.base) : encodeValue(field, yield 'field')
    const items = [new Uint8Array()]
    for (let left = yield 'array'; left > 0; left--) items.push(yield* hashField(field, levels.slice(0, -1)))
    return hash(concat(items))
  }

  function* hashStruct(name) {
    const words = [typeHash(name)]
    for (const field of structs.get(name)) words.push(yield* hashField(field, field.levels))
    return hash(concat(words))
  }

  function advance(given, value) {
    if (walk.wants !== given) throw new RangeError('That is not what comes next.')
    const step = walk.steps.next(value)
    walk.wants = step.done ? undefined : step.value
    if (step.done) hashes.push(step.value)
  }

  return {
    /** Of the domain and then of the message, as each is completed. */
    hashes,
    define(p2, data) {
      if (p2 === 0xff) return void defining.push(parseField(data))
      defining = []
      structs.set(data.toString(), defining)
    },
    implement(p1, p2, data) {
      if (p2 === 0x00) {
        walk = { steps: hashStruct(data.toString()), wants: 'root' }
        return advance('root')
      }
      if (p2 === 0x0f) return advance('array', reader(data).byte())
      const whole = Buffer.concat([partial ?? Buffer.alloc(0), data])
      partial = p1 === 1 ? whole : undefined
      if (partial) return
      if (whole.readUInt16BE() !== whole.length - 2) throw new RangeError('The value has another length.')
      advance('field', whole.subarray(2))
    },
  }
}
