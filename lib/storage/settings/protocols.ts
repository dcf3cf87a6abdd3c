import type { Address } from 'viem'
import { permit2Address } from '../../core/action/asset.ts'
import type { Reader } from '../database.ts'
import type { BookEntry } from '../schema.ts'
import { listBook } from './book.ts'

/**
 * The addresses are those in Uniswap's @uniswap/sdk-core 7.22.0, universal-router-sdk 5.13.1 and permit2-sdk 1.4.0.
 * An entry with a single address is deployed there, with the same code, on every chain that has it.
 */
const bundled: Record<string, Address | Record<number, Address>> = {
  'Uniswap V2 Router': {
    1: '0x7a250d5630B4cF539739dF2C5dAcb4c659F2488D',
    10: '0x4A7b5Da61326A6379179b40d00F57E5bbDC962c2',
    137: '0xedf6066a2b290C185783862C7F4776A2C8077AD1',
    8453: '0x4752ba5DBc23f44D87826276BF6Fd6b1C372aD24',
    42161: '0x4752ba5DBc23f44D87826276BF6Fd6b1C372aD24',
    11155111: '0xeE567Fe1712Faf6149d80dA1E6934E354124CfE3',
  },
  // SwapRouter02
  'Uniswap V3 Router': {
    1: '0x68b3465833fb72A70ecDF485E0e4C7bD8665Fc45',
    10: '0x68b3465833fb72A70ecDF485E0e4C7bD8665Fc45',
    137: '0x68b3465833fb72A70ecDF485E0e4C7bD8665Fc45',
    8453: '0x2626664c2603336E57B271c5C0b26F421741e481',
    42161: '0x68b3465833fb72A70ecDF485E0e4C7bD8665Fc45',
    11155111: '0x3bFA4769FB09eefC5a80d6E87c3B9C650f7Ae48E',
  },
  // Version 2.0
  'Uniswap Universal Router': {
    1: '0x66a9893cC07D91D95644AEDD05D03f95e1dBA8Af',
    10: '0x851116D9223fabED8E56C0E6b8Ad0c31d98B3507',
    137: '0x1095692A6237d83C6a72F3F5eFEdb9A670C49223',
    8453: '0x6fF5693b99212Da76ad316178A184AB56D299b43',
    42161: '0xA51afAFe0263b40EdaEf0Df8781eA9aa03E381a3',
    11155111: '0x3A9D48AB9751398BbFa63ad67599Bb04e4BdF98b',
  },
  Permit2: permit2Address,
}

export function protocolsOn(chain_id: number): BookEntry[] {
  return Object.entries(bundled).flatMap(([name, where]) => {
    const address = typeof where === 'string' ? where : where[chain_id]
    return address ? [{ chain_id, address, name }] : []
  })
}

/** Skips protocols that are already in the address book, so that they keep the names that the owner gave them. */
export async function protocolsOutsideBook(reader: Reader, chainIds: number[]): Promise<BookEntry[]> {
  const inBook = new Set((await listBook(reader)).map(({ chain_id, address }) => `${chain_id} ${address}`))
  return chainIds.flatMap(protocolsOn).filter(({ chain_id, address }) => !inBook.has(`${chain_id} ${address}`))
}
