import {
  type Address,
  encodeFunctionData,
  erc721Abi,
  erc1155Abi,
  type Hex,
  hexToBigInt,
  numberToHex,
  slice,
} from 'viem'
import type { Draft } from '../../chain/bind/draft.ts'
import { askAll, valuesOf } from '../../chain/rpc/network.ts'
import { isRevert } from '../../chain/rpc/reply.ts'
import { probeAddress } from '../../chain/simulate/probe.ts'
import { bytes } from '../../core/action/primitives.ts'
import { invalidParams } from '../../core/action/rpc-error.ts'
import { parseAmount } from '../../core/action/user-input.ts'
import type { Row } from '../../core/card/model.ts'
import { addressValue, amountValue, formatAmount } from '../../core/card/values.ts'
import type { Review } from '../../storage/review.ts'
import { type NamedView, readDisplayContext, readMany } from '../chain-view.ts'
import { committed } from '../payment.ts'
import { requirePayable } from '../recipient.ts'
import { assetOfNft, heldIn, holdingQuery, type Nft } from './holdings.ts'
import { requireNewHolder } from './recipient.ts'

type Transfer = { account: Address; to: Address; nft: Nft }

/** `safeTransferFrom` reverts at a contract that cannot hold NFTs, where `transferFrom` would lose the item. */
function calldataFor({ account, to, nft: { standard, id } }: Transfer, quantity: bigint): Hex {
  const functionName = 'safeTransferFrom'
  return standard === 'erc721'
    ? encodeFunctionData({ abi: erc721Abi, functionName, args: [account, to, id] })
    : encodeFunctionData({ abi: erc1155Abi, functionName, args: [account, to, id, quantity, '0x'] })
}

/** How many of the NFT one of the owner's queued requests sends. Both standards have the id as the third argument. */
function takenByDraft(transfer: Transfer, { calls: [call] }: Draft): bigint {
  const { standard, contract, id } = transfer.nft
  if (call?.target !== contract || !call.calldata.startsWith(slice(calldataFor(transfer, 1n), 0, 4))) return 0n
  const argument = (at: number) => hexToBigInt(slice(call.calldata, 4 + 32 * at, 36 + 32 * at))
  if (argument(2) !== id) return 0n
  return standard === 'erc721' ? 1n : argument(3)
}

/** The review would refuse this too, but only with the contract's own error. Any other failure is left to it. */
async function requireReceiver({ network, block }: NamedView, transfer: Transfer): Promise<void> {
  function trySending(to: Address) {
    const call = { from: transfer.account, to: transfer.nft.contract, data: calldataFor({ ...transfer, to }, 1n) }
    return askAll(network, 'eth_call', [call, numberToHex(block.number)], bytes)
  }
  const answers = await trySending(transfer.to)
  if (valuesOf(answers).length > 0 || !answers.some(isRevert)) return
  // The probe's address has no code on any chain. If the NFT can go there, the fault is the recipient's.
  if (valuesOf(await trySending(probeAddress)).length === 0) return
  throw invalidParams(
    'This recipient cannot receive NFTs of this collection, as most contracts cannot. Choose another.',
  )
}

/** The call that sends an NFT after the `earlier` reviews, and what to show of it until it has a card. */
export async function draftNftTransfer(view: NamedView, transfer: Transfer, typedQuantity: string, earlier: Review[]) {
  const { account, to, nft } = transfer
  requirePayable(to)
  requireNewHolder(to, account, nft.contract)
  const quantity = parseAmount(typedQuantity, 0)
  if (quantity === 0n) throw invalidParams('Enter a quantity above zero.')
  const asset = assetOfNft(nft)
  const [answerTo, display, promised] = await Promise.all([
    readMany(view, 'who holds the NFT', [holdingQuery(account, nft)]),
    readDisplayContext(view, [nft.contract]),
    committed(view, account, asset, earlier, (draft) => takenByDraft(transfer, draft)),
  ])
  const held = heldIn(answerTo, account, nft)
  if (held === 0n) throw invalidParams('This account no longer holds this NFT.')
  if (held <= promised) throw invalidParams('This NFT is already being sent. Finish or cancel that request first.')
  if (quantity > held - promised) {
    const pending = promised > 0n ? ' left after its pending sends' : ''
    throw invalidParams(`That is more than the ${formatAmount(held - promised)} that this account has${pending}.`)
  }
  await requireReceiver(view, transfer)
  const rows: Row[] = [
    { label: 'Send', value: amountValue(display, asset, quantity), flow: 'out' },
    { label: 'Recipient', value: addressValue(view, to) },
  ]
  const call = { target: nft.contract, value: 0n, calldata: calldataFor(transfer, quantity) }
  return { call, preview: { title: 'Send', rows } }
}
