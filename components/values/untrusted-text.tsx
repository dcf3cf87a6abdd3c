import { useMemo } from 'react'
import { reveal, type TextKind } from './reveal.ts'

const meanings = {
  hidden: 'Characters that would not be seen',
  lookalike: 'A letter that may pass for a plain Latin one',
  blank: 'Empty lines that would push the rest out of sight',
}

/** Spells out hidden and lookalike characters. Use it for any text that a requester or a contract can influence. */
export function UntrustedText({ text, kind = 'line' }: { text: string; kind?: TextKind }) {
  const pieces = useMemo(() => reveal(text, kind), [text, kind])
  return (
    // Only prose may run right to left. Otherwise a quoted name at the start could reverse the wallet's own sentence.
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
