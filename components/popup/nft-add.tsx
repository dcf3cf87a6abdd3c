import { useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import { splitNftLink } from '../../lib/portfolio/nfts/input.ts'
import { useAction } from '../hooks/use-action.ts'
import { Button } from '../ui/button.tsx'
import { Field, Form } from '../ui/field.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { Page } from './layout.tsx'
import type { ScreenProps } from './selection.ts'

export function AddNft({ selection: { account, chain, scope }, onBack }: ScreenProps) {
  const [typed, setTyped] = useState({ contract: '', id: '' })
  const { run, busy, error } = useAction(JSON.stringify(typed))
  // A pasted link fills both fields. One that is being typed is left alone, because its id may not be whole yet.
  const edit = (field: keyof typeof typed) => (text: string) => {
    const isPasted = Math.abs(text.length - typed[field].length) > 1
    setTyped((isPasted && splitNftLink(text)) || { ...typed, [field]: text })
  }
  const aside = <UntrustedText text={`${chain.name} · ${account.name}`} />
  return (
    <Page name="add-nft" title="Add an NFT" aside={aside} onBack={onBack}>
      <Form onSubmit={() => run(() => callOwner('nfts.add', { ...scope, ...typed }).then(onBack))}>
        <Field
          label="Contract address or link"
          placeholder="0x… or https://…"
          autoFocus
          value={typed.contract}
          onChange={edit('contract')}
          hint="Paste the NFT's link from a marketplace or an explorer to fill both fields. The link is never opened."
        />
        <Field
          label="Id"
          placeholder="12"
          value={typed.id}
          onChange={edit('id')}
          hint="The wallet checks on the chain that this account holds it."
        />
        <ErrorNotice error={error} />
        <div className="popup-actions">
          <Button look="primary" type="submit" busy={busy}>
            Add NFT
          </Button>
        </div>
      </Form>
    </Page>
  )
}
