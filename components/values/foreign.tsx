import { memo } from 'react'
import { reveal, type TextKind } from './reveal.ts'

const meanings = {
  hidden: 'Characters that would not be seen',
  lookalike: 'A letter that may pass for a plain Latin one',
  blank: 'Empty lines that would push the rest out of sight',
}

/** The only way to draw text that a requester or a contract may have had a hand in. */
export const Foreign = memo(function Foreign({ text, kind = 'line' }: { text: string; kind?: TextKind }) {
  return (
    // Only prose finds its own direction: a sentence of the wallet's may open with a quoted name.
    <bdi className={`foreign-${kind}`} dir={kind === 'prose' ? 'auto' : 'ltr'}>
      {reveal(text, kind).map((piece) =>
        piece.flag ? (
          <mark key={piece.at} className={`revealed revealed-${piece.flag}`} title={meanings[piece.flag]} dir="ltr">
            {piece.text}
          </mark>
        ) : (
          piece.text
        ),
      )}
    </bdi>
  )
})
