import { stringify } from 'viem'
import { checkScreen } from './screens.js'

/** The values of a card's rows with this label, folded ones included. */
export const valuesOf = ({ rows }, label) => rows.filter((row) => row.label === label).map(({ value }) => value)

/** The card's own row with this label, which comes before any folded one. */
export const shown = (card, label) => valuesOf(card, label)[0]

export { typedData } from './typed-messages.js'

/** Requests from account 0 that the owner approves. With a `screen` name, the card is checked and saved first. */
export function approving({ wallet, dapp, chain }) {
  async function approve(outcome, screen) {
    const review = await wallet.nextReview()
    if (screen) await checkScreen(review.page, screen)
    await review.approve()
    return { card: review.card, result: await outcome }
  }
  return {
    approve,
    signTyped: (data, screen) =>
      approve(dapp.request('eth_signTypedData_v4', [chain.accounts[0], stringify(data)]), screen),
    /** Resolves to the card once the transaction has succeeded. */
    async mine(transaction, screen) {
      const { card, result } = await approve(dapp.send(transaction), screen)
      const { status } = await chain.receipt(result)
      if (status !== 'success') throw new Error(`"${card.title}" was approved, and reverted`)
      return card
    },
  }
}
