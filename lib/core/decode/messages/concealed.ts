import { size } from 'viem'
import type { TypedData } from '../../action/hash.ts'
import type { Concealed } from '../../action/refusal.ts'
import { verifierOf } from './domain.ts'
import { hiddenAmong, holdsBytes, isNonceName, type Leaf, messageLeaves } from './leaves.ts'

// Typed data conceals its action if a hash or a call stands for it. Only the members' names and values can tell.

const callName = /^(call_?data|functionsignature|encodedfunction)$/i
const hashName = /^(digest|(\w*(action|tx|transaction|message|op|operation))?_?hash)$/i
/** A long number or hex text is as often an id or a challenge, so it counts as a hash only under such a name. */
const encodedName = /hash|digest|payload|data$|^action$/i
/** Who signs, where and until when. None of that says what is signed for. */
const envelopeName =
  /^(owner|account|from|signer|sender|user|wallet|address|source|version|salt)$|nonce|deadline|expir|time|valid|chain/i
/** Nor does a number or a flag that only says how to read the rest. */
const tagName = /^(v|\w*(kind|type|scheme|format)|mode|flags?|(is_?)?(main|test)net)$/i
const signInName = /log_?[io]n|sign_?in|auth(?!ori)|challenge|session|verif/i

const hexWord = /^(0x)?[0-9a-f]{64}$/i
/** A selector and whole words. */
const calldata = /^0x[0-9a-f]{8}([0-9a-f]{64})*$/i

const writtenIn = ({ value }: Leaf) =>
  value.type === 'bytes' ? value.hex : value.type === 'foreign' ? value.text.trim() : ''

/** Whether a string or a number has a hash's size. */
function spellsHash(leaf: Leaf): boolean {
  const { value } = leaf
  if (value.type === 'text') return /^-?\d{60,}$/.test(value.text)
  return value.type === 'foreign' && hexWord.test(writtenIn(leaf))
}

function carriesCall(leaves: Leaf[]): boolean {
  const hasCallee = leaves.some(({ name }) => name === 'to' || name === 'target')
  const isNamedCall = ({ name }: Leaf) => callName.test(name) || (hasCallee && name === 'data')
  const hasArguments = (leaf: Leaf) => writtenIn(leaf).length > 10
  return (
    hiddenAmong(leaves).some(isNamedCall) ||
    leaves.some(
      (leaf) =>
        calldata.test(writtenIn(leaf)) &&
        (leaf.value.type === 'foreign' || holdsBytes(leaf)) &&
        (isNamedCall(leaf) || (hasCallee && hasArguments(leaf))),
    )
  )
}

function restsOnHash(leaves: Leaf[]): boolean {
  const hidden = hiddenAmong(leaves)
  const spelt = leaves.filter((leaf) => spellsHash(leaf) && encodedName.test(leaf.name))
  if (hidden.length + spelt.length === 0) return false
  const isSilent = (leaf: Leaf) =>
    leaf.value.type === 'bytes' ||
    spelt.includes(leaf) ||
    envelopeName.test(leaf.name) ||
    (leaf.value.type === 'text' && tagName.test(leaf.name))
  const hasStatement = leaves.some((leaf) => leaf.name === 'statement' && writtenIn(leaf) !== '')
  return leaves.every(isSilent) || [...hidden, ...(hasStatement ? [] : spelt)].some(({ name }) => hashName.test(name))
}

/** A nonce makes the rest of a message unique. With no rest, and no contract that it counts in, it is the message. */
function isBareNonce(typedData: TypedData, leaves: Leaf[]): boolean {
  if (verifierOf(typedData) || signInName.test(typedData.primaryType)) return false
  const isWord = (leaf: Leaf) =>
    leaf.value.type === 'bytes' ? holdsBytes(leaf) && size(leaf.value.hex) === 32 : spellsHash(leaf)
  return leaves.every(({ name }) => isNonceName(name)) && leaves.some(isWord)
}

/** What the message holds in place of saying what it does, if anything. */
export function concealedIn(typedData: TypedData): Concealed | undefined {
  const leaves = messageLeaves(typedData)
  if (carriesCall(leaves)) return 'call'
  return restsOnHash(leaves) || isBareNonce(typedData, leaves) ? 'hash' : undefined
}
