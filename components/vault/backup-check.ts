const wordsAsked = 3

/** Which words to ask for, in order: one from each third of the phrase. They are not secret. */
export function placesToAsk(length: number): number[] {
  const span = Math.floor(length / wordsAsked)
  return Array.from({ length: wordsAsked }, (_, part) => part * span + Math.floor(Math.random() * span))
}

export const isSameWord = (typed: string, word: string | undefined) => typed.trim().toLowerCase() === word
