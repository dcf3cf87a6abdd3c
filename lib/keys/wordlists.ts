import { wordlist as english } from '@scure/bip39/wordlists/english'

/** `spell` gives the list's own form of a word, however its capitals and accents were typed. */
export type Wordlist = { words: string[]; spell(typed: string): string | undefined }

// No two words of one list differ only in these marks, or in the dot of a Turkish i. Both sides are in NFKD.
const plain = (word: string) =>
  word
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, '')
    .replaceAll('ı', 'i')

function toWordlist(words: string[]): Wordlist {
  const spellings = new Map(words.map((word) => [plain(word), word]))
  return { words, spell: (typed) => spellings.get(plain(typed)) }
}

export const englishWordlist = () => toWordlist(english)

/** They are a file of the extension, so that the worker's script does not carry them. */
export async function otherWordlists(): Promise<Wordlist[]> {
  const lists: Record<string, string[]> = await (await fetch('/wordlists.json')).json()
  return Object.values(lists).map(toWordlist)
}
