import { useMemo } from 'preact/hooks'
import { reveal, type TextKind } from './reveal.ts'

const meanings = {
  hidden: 'Characters that would not be seen',
  lookalike: 'A letter that may pass for a plain Latin one',
  blank: 'Empty lines that would push the rest out of sight',
}

/** The only way to draw text that a requester or a contract may have had a hand in. */
export function Foreign({ text, kind = 'line' }: { text: string; kind?: TextKind }) {
  const pieces = useMemo(() => reveal(text, kind), [text, kind])
  return (
    // Only prose finds its own direction: a sentence of the wallet's may open with a quoted name.
    <bdi className={`foreign-${kind}`} dir={kind === 'prose' ? 'auto' : 'ltr'}>
      {pieces.map((piece) =>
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
}
