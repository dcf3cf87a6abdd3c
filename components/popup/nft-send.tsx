import { useState } from 'react'
import type { Address } from 'viem'
import { callOwner } from '../../lib/api/owner/client.ts'
import { formatAmount } from '../../lib/core/card/values.ts'
import { requireNewHolder } from '../../lib/portfolio/nfts/recipient.ts'
import type { Recipient } from '../../lib/portfolio/recipient.ts'
import { useAction } from '../hooks/use-action.ts'
import type { Scope } from '../hooks/use-chain-query.ts'
import { Button } from '../ui/button.tsx'
import { Field, Form } from '../ui/field.tsx'
import { Icon } from '../ui/icon.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { type ChosenNft, CollectionName, standardName, tint } from './nft-parts.tsx'
import type { ScreenProps } from './selection.ts'
import { SendSteps } from './send.tsx'
import { RecipientPanel } from './send-amount.tsx'

function NftLine({ collection, item }: ChosenNft) {
  return (
    <div className="panel nft-line" {...tint(collection)}>
      <span className="nft-tile">
        <Icon name="picture" />
      </span>
      <span className="item-text">
        <strong>
          <CollectionName {...collection} />
        </strong>
        <span className="item-detail">
          #{item.id} · {standardName(collection)}
        </span>
      </span>
    </div>
  )
}

type FormProps = {
  scope: Scope
  nft: ChosenNft
  recipient: Recipient
  quantity: string
  onQuantity: (quantity: string) => void
  onQueued: () => void
}

function QuantityStep({ scope, nft, recipient, quantity, onQuantity, onQueued }: FormProps) {
  const { asset, held } = nft.item
  const { run, busy, error } = useAction(quantity)
  const review = () => callOwner('nfts.send', { ...scope, asset, to: recipient.to.address, quantity }).then(onQueued)
  const all = (
    <Button look="link" onClick={() => onQuantity(held)}>
      Max
    </Button>
  )
  return (
    <>
      <NftLine {...nft} />
      <RecipientPanel {...recipient} />
      <Form onSubmit={() => run(review)}>
        {nft.collection.standard === 'erc1155' ? (
          <Field
            label="Quantity"
            inputMode="numeric"
            autoFocus
            value={quantity}
            onChange={onQuantity}
            suffix={all}
            error={error}
            hint={`This account holds ${formatAmount(BigInt(held))}.`}
          />
        ) : (
          <ErrorNotice error={error} />
        )}
        <div className="popup-actions">
          <Button look="primary" type="submit" busy={busy}>
            Review
          </Button>
        </div>
      </Form>
    </>
  )
}

type SendProps = ScreenProps & { nft: ChosenNft; contracts: Address[]; onQueued: () => void }

export function SendNft({ selection, nft, contracts, onBack, onQueued }: SendProps) {
  const [quantity, setQuantity] = useState('1')
  const { scope } = selection
  const check = (to: Address) => requireNewHolder(to, scope.account, nft.collection.contract)
  return (
    <SendSteps selection={selection} tokens={contracts} lead={<NftLine {...nft} />} check={check} onBack={onBack}>
      {(recipient) => <QuantityStep {...{ scope, nft, recipient, quantity, onQueued }} onQuantity={setQuantity} />}
    </SendSteps>
  )
}
