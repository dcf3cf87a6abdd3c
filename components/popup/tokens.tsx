import { useState } from 'react'
import type { Address } from 'viem'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { Chain } from '../../lib/chain/rpc/chain.ts'
import type { ChainWorth, Position } from '../../lib/portfolio/overview.ts'
import { formatDollars, formatPrice } from '../../lib/portfolio/prices/dollars.ts'
import { useAction } from '../hooks/use-action.ts'
import { Button } from '../ui/button.tsx'
import { CopyButton } from '../ui/copy-button.tsx'
import { Field, Form } from '../ui/field.tsx'
import { ErrorNotice, Notice } from '../ui/notice.tsx'
import { ChainLogo, TokenLogo } from '../values/logo.tsx'
import { ago } from '../values/times.ts'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { AddressView } from '../values/value.tsx'
import { AmountFigure, balanceClass, Page } from './layout.tsx'
import { type ScreenProps, sendLabel } from './selection.ts'

export function AssetMark({ position, chain, namesChain }: { position: Position; chain: Chain; namesChain: boolean }) {
  return (
    <span className="asset-mark">
      <TokenLogo chainId={chain.id} asset={position.asset} symbol={position.holding?.symbol ?? position.amount?.unit} />
      {namesChain && <ChainLogo id={chain.id} name={chain.name} />}
    </span>
  )
}

export function AssetName({ holding, amount }: Position) {
  if (holding?.name) return <UntrustedText text={holding.name} />
  return <UntrustedText text={(holding ? holding.symbol : amount?.unit) ?? 'Unnamed token'} kind="symbol" />
}

function PricePanel({ price }: Position) {
  if (!price)
    return <p className="footnote">It has no dollar value here, because no trusted feed gives a current price.</p>
  return (
    <div className="panel token-price">
      <p className="party-label">
        Price <strong className="figure">{formatPrice(price)}</strong>
      </p>
      <p className="item-detail">
        {price.feed}, updated {ago(price.updatedAt)}
      </p>
    </div>
  )
}

type TokenProps = ScreenProps & { position: Position; on: ChainWorth; arePricesOn: boolean; onSend: () => void }

export function TokenScreen({ selection: { account, chain }, position, on, arePricesOn, onBack, onSend }: TokenProps) {
  const { holding, amount, value } = position
  const { run, busy, error } = useAction()
  const remove = (address: Address) => callOwner('tokens.remove', { chainId: chain.id, address }).then(onBack)
  const isCurrent = on.state === 'ready' && !on.snapshot?.hasOldHead
  return (
    <Page name="token" title="Token" aside={<UntrustedText text={chain.name} />} onBack={onBack}>
      <div className="summary">
        <AssetMark position={position} chain={chain} namesChain />
        <p className={balanceClass(amount?.number)}>
          {amount ? <AmountFigure {...amount} /> : <span className="muted">No balance given</span>}
        </p>
        {value !== undefined && <p className="token-value figure">{formatDollars(value)}</p>}
        {!isCurrent && on.snapshot && <p className="item-detail">Last known, {ago(on.snapshot.asOf)}</p>}
      </div>
      {arePricesOn && <PricePanel {...position} />}
      {holding && (
        <div className="panel party">
          <p className="party-label">
            Contract
            <CopyButton text={holding.token}>Copy address</CopyButton>
          </p>
          <AddressView address={holding.token} name={holding.name} />
        </div>
      )}
      {holding && !holding.name && (
        <Notice tone="caution">
          No list knows this token. Anyone can make a token with any symbol, so go by its address.
        </Notice>
      )}
      <div className="popup-actions">
        <ErrorNotice error={error} />
        <div className="button-row">
          {holding?.isAdded && (
            <Button busy={busy} onClick={() => run(() => remove(holding.token))}>
              Remove from list
            </Button>
          )}
          {amount && (
            <Button look="primary" onClick={onSend}>
              {sendLabel(account)}
            </Button>
          )}
        </div>
      </div>
    </Page>
  )
}

export function AddToken({ selection: { chain }, onBack }: ScreenProps) {
  const [address, setAddress] = useState('')
  const { run, busy, error } = useAction(address)
  return (
    <Page name="add-token" title="Add a token" aside={<UntrustedText text={chain.name} />} onBack={onBack}>
      <Form onSubmit={() => run(() => callOwner('tokens.add', { chainId: chain.id, address }).then(onBack))}>
        <Field
          label="Contract address"
          placeholder="0x…"
          autoFocus
          value={address}
          onChange={setAddress}
          error={error}
          hint="Its symbol and decimals are read from the chain. Adding a token shows its balance and does not make it trusted."
        />
        <div className="popup-actions">
          <Button look="primary" type="submit" busy={busy}>
            Add token
          </Button>
        </div>
      </Form>
    </Page>
  )
}
