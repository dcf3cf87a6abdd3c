import { quote } from '../action/parse.ts'
import { invalidParams, RpcError } from '../action/rpc-error.ts'
import { parseAddress } from '../action/user-input.ts'
import { maxApprovers, policySchema } from './document.ts'

/** Addresses are separated by lines, commas, semicolons or a space before 0x. Other spaces may group digits. */
export function parseApprovers(list: string, count: string) {
  const typed = list.split(/[\n,;]|\s(?=0x)/i).filter((part) => part.trim() !== '')
  if (typed.length === 0 || typed.length > maxApprovers) throw invalidParams(`Enter 1 to ${maxApprovers} addresses.`)
  const addresses = typed.map((part, index) => {
    try {
      return parseAddress(part)
    } catch (error) {
      throw error instanceof RpcError ? invalidParams(`Address ${index + 1}: ${error.message}`) : error
    }
  })
  const repeat = addresses.findIndex((address, index) => addresses.indexOf(address) < index)
  if (repeat >= 0) throw invalidParams(`Address ${repeat + 1} is listed already. An approver counts once.`)
  const threshold = /^\d+$/.test(count.trim()) ? Number(count) : 0
  if (threshold >= 1 && threshold <= addresses.length) return { addresses, threshold }
  throw invalidParams(`How many must sign is a whole number from 1 to ${addresses.length}.`)
}

/** The origin of a typed URL. A URL without a scheme is taken to be https. */
export function parseSite(text: string): string {
  const typed = text.trim()
  if (typed === '') throw invalidParams("Enter the site's address.")
  const full = typed.includes('://') ? typed : `https://${typed}`
  const origin = URL.canParse(full) && !/[\s*]/.test(full) ? new URL(full).origin : ''
  if (!policySchema.safeParse({ version: 1, requesters: { [origin]: {} } }).success) {
    throw invalidParams(`${quote(typed)} is not the address of one site, such as https://app.example.`)
  }
  return origin
}
