import type { Locator } from '@playwright/test'
import { address as addressSchema } from '../core/action/primitives.ts'
import type { FeeLevel } from '../core/card/model.ts'

// What the owner can change on a card before answering it. Each function is given the card's element.

export type { FeeLevel }

/** An editor whose change has been sent. `cancel` closes it, since an open one can keep Approve disabled. */
export type SentEdit = { error: Locator; cancel: Locator }

const feeLevels: FeeLevel[] = ['slow', 'normal', 'fast']

const attributesOf = (elements: Locator, name: string) =>
  elements.evaluateAll((all, name) => all.map((each) => each.getAttribute(name) ?? ''), name)

function parseAccounts(accounts: string[]): string[] {
  if (!Array.isArray(accounts) || accounts.length === 0) throw new Error('accounts must list at least one address.')
  return accounts.map((typed, index) => {
    // The error does not quote its input, which could be a key.
    const { data, error } = addressSchema.safeParse(typeof typed === 'string' ? typed.trim() : typed)
    if (!data) throw new Error(`accounts[${index}] ${error?.issues[0]?.message}.`)
    return data
  })
}

export async function chooseAccounts(card: Locator, accounts: string[]): Promise<void> {
  const wanted = parseAccounts(accounts)
  const offered = await attributesOf(card.locator('[data-account]'), 'data-account')
  const stranger = wanted.find((address) => !offered.includes(address))
  if (stranger) {
    const wayOut = 'Add it first, with wallet.switchAccount() or wallet.addAccount().'
    throw new Error(`The card does not offer ${stranger}, only ${offered.join(', ')}. ${wayOut}`)
  }
  const boxOf = (address: string) => card.locator(`[data-account="${address}"]`)
  // A site gets its accounts in the order in which they were ticked.
  for (const address of offered) await boxOf(address).uncheck()
  for (const address of wanted) await boxOf(address).check()
}

/** Gives nothing if the fee is at that level already. */
export async function chooseFee(card: Locator, level: FeeLevel): Promise<SentEdit | undefined> {
  if (!feeLevels.includes(level)) throw new Error(`The level must be one of: ${feeLevels.join(', ')}.`)
  const opener = card.locator('[data-edit-fee]')
  if ((await opener.count()) === 0)
    throw new Error('It has no fee to edit. A message has none, and a fee that the requester bound is its to change.')
  if ((await opener.getAttribute('aria-expanded')) !== 'true') await opener.click()
  const button = card.locator(`[data-fee-level="${level}"]`)
  const isCurrent = (await button.getAttribute('aria-pressed')) === 'true'
  await button.click()
  return isCurrent ? undefined : { error: card.locator('[data-fee] [role="alert"]'), cancel: opener }
}

/** `call` counts from 1, as the card does. */
export async function applyAllowance(card: Locator, amount: string, call: number | undefined): Promise<SentEdit> {
  if (typeof amount !== 'string') throw new Error(`The amount must be text in the card's units, such as '2.5'.`)
  const calls = await attributesOf(card.locator('[data-allowance]'), 'data-allowance')
  if (calls.length === 0) throw new Error('It has no allowance that can be lowered.')
  if (call === undefined ? calls.length > 1 : !calls.includes(String(call)))
    throw new Error(`Give { call } as one of the calls that have an allowance: ${calls.join(', ')}.`)
  const editor = card.locator(`[data-allowance="${call ?? calls[0]}"]`)
  const field = editor.getByRole('textbox')
  if ((await field.count()) === 0) await editor.getByRole('button').click()
  await field.fill(amount)
  await editor.getByRole('button', { name: 'Apply' }).click()
  return { error: editor.getByRole('alert'), cancel: editor.getByRole('button', { name: 'Cancel' }) }
}
