import { Spinner } from '../../ui/icon.tsx'
import './ledger.css'

export const openingWords = 'The Ledger is on its home screen. Confirm on it that the Ethereum app may open.'

/** Stays in the page while empty, because a screen reader announces only changes to a status that is there. */
export function Progress({ words }: { words: string | undefined }) {
  return (
    <p className="ledger-progress" role="status">
      {words && (
        <>
          <Spinner />
          <span>{words}</span>
        </>
      )}
    </p>
  )
}
