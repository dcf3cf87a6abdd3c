import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { keccak256, parseEther, toHex } from 'viem'
import { corpus } from '../folder.js'

// Real mainnet transactions, rewritten as if the test account had sent them.

/** The first account of the phrase that the test wallets hold. */
export const account = '0xf39fd6e51aad88f6f4ce6ab8827279cfffb92266'

/** Many senders had just enough for the fee that they chose, and the wallet chooses its own. */
const feeMoney = parseEther('1')
/** A struct's fields lie in the slots that follow its hash. */
const maxFieldOffset = 63n

/** `rewrite` replaces the sender and the hashes derived from it. `moveSlot` finds the account's slot for the sender's. */
function substitution({ from, senderPreimages }) {
  const replacements = new Map([[from, account]])
  const rewrite = (hex) =>
    [...replacements].reduce((text, [before, after]) => text.replaceAll(before.slice(2), after.slice(2)), hex)
  for (const preimage of senderPreimages) replacements.set(keccak256(preimage), keccak256(rewrite(preimage)))

  function moveSlot(slot) {
    for (const [before, after] of replacements) {
      const offset = BigInt(slot) - BigInt(before)
      if (offset >= 0n && offset <= maxFieldOffset) return toHex(BigInt(after) + offset, { size: 32 })
    }
    return slot
  }
  return { rewrite, moveSlot }
}

function asTestAccount({ header, hardfork, codes }, transaction) {
  const { index, hash, from, to, value, data, prestate } = transaction
  const { rewrite, moveSlot } = substitution(transaction)
  const accounts = Object.entries(prestate).map(([address, { balance, nonce, codeHash, storage }]) => [
    rewrite(address),
    {
      balance: toHex(BigInt(balance) + (address === from ? feeMoney : 0n)),
      nonce: toHex(nonce),
      code: codes[codeHash],
      storage: Object.fromEntries(Object.entries(storage).map(([slot, word]) => [moveSlot(slot), rewrite(word)])),
    },
  ])
  return {
    id: `${Number(header.number)}/${index}`,
    hash,
    header,
    hardfork,
    state: Object.fromEntries(accounts),
    request: { from: account, to: to && rewrite(to), value: toHex(BigInt(value)), data: rewrite(data) },
  }
}

/** Every transaction that the corpus labels `wallet`. Its `id` is its block and its index there, as in `19932148/7`. */
export function readTraffic() {
  const folder = join(corpus, 'traffic/replay')
  return readdirSync(folder)
    .sort()
    .flatMap((file) => {
      const block = JSON.parse(readFileSync(join(folder, file), 'utf8'))
      return block.transactions.filter(({ kind }) => kind === 'wallet').map((each) => asTestAccount(block, each))
    })
}

const only = process.env.COUNTERSIGN_REPLAY_ONLY?.split(',')

/** COUNTERSIGN_REPLAY_ONLY narrows a run to some ids, hashes or blocks, separated by commas. */
export const isSelected = ({ id, hash }) => !only || [id, hash, id.split('/')[0]].some((name) => only.includes(name))
