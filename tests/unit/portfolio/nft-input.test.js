import { expect, test } from 'vitest'
import { parseNft } from '../../../lib/portfolio/nfts/input.ts'

const contract = '0xBC4CA0EdA7647A8aB7C2061c2E118A18a936f13D'
const lower = contract.toLowerCase()
const holder = '0x70997970C51812dc3A010C7d01b50e0d17dc79C8'

test.each(['1234', ' 1234 ', '#1234', '# 1234', '01234', '1,234', '1 234', '0x4d2', '0X04D2', '12\n34', '\u200e1234'])(
  'the id %j is 1234',
  (id) => expect(parseNft(` ${lower} `, id)).toEqual({ contract, id: 1234n }),
)

test.each([
  `https://opensea.io/assets/ethereum/${lower}/1234`,
  `https://opensea.io/item/ethereum/${lower}/1234/?tab=activity`,
  `https://etherscan.io/nft/${contract}/1234`,
  `https://etherscan.io/token/${lower}?a=1234#inventory`,
  `https://eth.blockscout.com/token/${contract}/instance/1234`,
  `blur.io/eth/asset/${lower}/1234`,
  `https://rarible.com/token/${lower}:1234?ref=${holder}`,
  `https://rarible.com/token/${lower}%3A1234`,
  `https://zora.co/collect/base:${lower}/1234`,
  `eip155:1/erc721:${contract}/1234`,
  `${contract} #1234`,
  `${contract} 0x4d2\n`,
])('%j gives both parts, in either field', (link) => {
  for (const fields of [
    [link, ''],
    ['', link],
    [link, '#1234'],
    [lower, link],
    [link, link],
  ]) {
    expect(parseNft(...fields)).toEqual({ contract, id: 1234n })
  }
})

test("the smallest and the largest id, and a collection's link with an id beside it", () => {
  expect(parseNft(contract, '0').id).toBe(0n)
  expect(parseNft(contract, String(2n ** 256n - 1n)).id).toBe(2n ** 256n - 1n)
  expect(parseNft(`https://etherscan.io/token/${lower}`, '7')).toEqual({ contract, id: 7n })
})

test.each([
  ['', '1', 'Enter an address.'],
  [contract, ' ', "Enter the NFT's id."],
  [contract.replace('BC', 'bC'), '1', 'wrong checksum'],
  ...['1.5', '-1', '1, 2', '1 2', '1e3', '4d2', '0x', '#'.repeat(2)].map((id) => [contract, id, 'one whole number']),
  [contract, String(2n ** 256n), 'larger than any'],
  [contract, '1'.repeat(5000), 'too long'],
  ['https://opensea.io/collection/boredapeyachtclub', '1', 'does not show which contract'],
  [`https://etherscan.io/token/${lower}?a=${holder}`, '', 'does not show which contract'],
  [`https://opensea.io/assets/ethereum/${lower}/1`, '2', 'different NFTs'],
  [holder, `https://opensea.io/assets/ethereum/${lower}/1`, 'different NFTs'],
])('%j and %j are refused with the cause', (first, second, cause) => {
  expect(() => parseNft(first, second)).toThrow(cause)
})
