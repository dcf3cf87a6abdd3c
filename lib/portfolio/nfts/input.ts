import { type Address, maxUint256 } from 'viem'
import { invalidParams } from '../../core/action/rpc-error.ts'
import { parseAddress } from '../../core/action/user-input.ts'

const maxLength = 2048

/** Line breaks and invisible marks come along when a long id or link is copied from a page. */
const tidy = (text: string) => text.replace(/[\p{Cf}\r\n]/gu, '').trim()

/** Marketplaces and explorers put the id right after the contract. A holder's address after `?a=` is no id. */
const contractAndId =
  /\b(0x[0-9a-f]{40})(?:\/instance\/|\/?\?(?:a|tokenid)=|%3A|\s*[/:#]\s*|\s+)(\d+|0x(?![0-9a-f]{40}\b)[0-9a-f]+)(?=$|[/?#&])/i

/** The contract and the id, if the text holds both, as an NFT's link does. The link itself is never opened. */
export function splitNftLink(text: string): { contract: string; id: string } | undefined {
  const [, contract, id] = (text.length <= maxLength && contractAndId.exec(tidy(text))) || []
  return contract && id ? { contract, id } : undefined
}

function parseId(text: string): bigint {
  const typed = tidy(text).replace(/^#\s*/, '')
  if (typed === '') throw invalidParams("Enter the NFT's id.")
  const digits = /^[1-9]\d{0,2}([\s,._'’])(\d{3}\1)*\d{3}$/.test(typed) ? typed.replace(/\D/g, '') : typed
  if (!/^(\d+|0x[0-9a-f]+)$/i.test(digits)) {
    throw invalidParams('An id is one whole number, such as 12, or hex that starts with 0x.')
  }
  if (BigInt(digits) > maxUint256) throw invalidParams('That id is larger than any that can exist.')
  return BigInt(digits)
}

function parseContract(text: string): Address {
  if (!text.includes('/')) return parseAddress(text)
  const [first, ...others] = text.match(/\b0x[0-9a-f]{40}\b/gi) ?? []
  if (first && others.length === 0) return parseAddress(first)
  throw invalidParams("That link does not show which contract it is about. Enter the collection's address.")
}

/** An NFT as it was typed into two fields. A link that holds both parts may be in either. */
export function parseNft(contractText: string, idText: string): { contract: Address; id: bigint } {
  if (contractText.length > maxLength || idText.length > maxLength) {
    throw invalidParams('That is too long to be an address, an id or a link.')
  }
  const [first, second] = [splitNftLink(contractText), splitNftLink(idText)]
  const given = (...texts: (string | undefined)[]) => texts.filter((text): text is string => Boolean(text?.trim()))
  const [contract = parseContract(''), otherContract = contract] = given(
    first?.contract ?? contractText,
    second?.contract,
  ).map(parseContract)
  const [id = parseId(''), otherId = id] = given(first?.id, second?.id ?? idText).map(parseId)
  if (contract !== otherContract || id !== otherId) {
    throw invalidParams('The two fields name different NFTs. Clear the one that you do not mean.')
  }
  return { contract, id }
}
