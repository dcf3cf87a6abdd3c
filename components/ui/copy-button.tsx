import { useState } from 'react'
import { Button } from './button.tsx'

export function CopyButton({ text, children }: { text: string; children: string }) {
  const [outcome, setOutcome] = useState<string>()
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => setOutcome('Copied'),
      () => setOutcome('The browser refused to copy. Select the text instead.'),
    )
  return (
    <Button look="link" aria-live="polite" onClick={copy} onBlur={() => setOutcome(undefined)}>
      {outcome ?? children}
    </Button>
  )
}
