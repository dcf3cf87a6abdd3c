import { useId } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { LiveAllowance } from '../../lib/portfolio/allowances.ts'
import { useAction } from '../hooks/use-action.ts'
import { type Scope, useChainQuery } from '../hooks/use-chain-query.ts'
import { Button } from '../ui/button.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { Rows } from '../values/rows.tsx'
import { AmountFigure, Empty, LoadedList } from './layout.tsx'

type AllowancesProps = { scope: Scope; isWatched: boolean }

const footnotes = {
  own: 'Only what you granted through Countersign is listed. A permit that you signed appears once it is used.',
  watched:
    'There may be more: Countersign asks only this account’s tokens, about Uniswap, Permit2 and your address book. Revoking needs the account’s key.',
}

function Allowance({ scope, isWatched, allowance }: AllowancesProps & { allowance: LiveAllowance }) {
  const { asset, spender, amount, remarks } = allowance
  const { run, busy, error } = useAction()
  const id = useId()
  const revoke = () => callOwner('allowances.revoke', { ...scope, asset, spender: spender.address })
  const token = amount.unlisted && {
    label: 'Token',
    value: { type: 'address' as const, address: amount.unlisted },
    remarks: [{ text: 'unlisted token', tone: 'caution' as const }],
  }
  return (
    <li className="panel allowance">
      <div className="item-line">
        <div id={id}>
          <h2>
            <AmountFigure {...amount} />
          </h2>
          {remarks.map(({ text, tone }) => (
            <p key={text} className={`remark tone-${tone}`}>
              {text}
            </p>
          ))}
        </div>
        {!isWatched && (
          <Button busy={busy} aria-describedby={id} onClick={() => run(revoke)}>
            Revoke
          </Button>
        )}
      </div>
      <Rows rows={[{ label: 'Spender', value: spender }, ...(token ? [token] : [])]} />
      <ErrorNotice error={error} />
    </li>
  )
}

export function Allowances({ scope, isWatched }: AllowancesProps) {
  const query = useChainQuery('allowances.list', scope)
  return (
    <LoadedList query={query}>
      {(allowances) => (
        <>
          {allowances.length === 0 ? (
            <Empty icon="grant" title={isWatched ? 'No allowances found' : 'No allowances'}>
              {isWatched
                ? 'None of the spenders that were checked has one.'
                : 'When you let a contract take your tokens, it appears here until you revoke it.'}
            </Empty>
          ) : (
            <ul className="allowances">
              {allowances.map((allowance) => (
                <Allowance
                  key={allowance.asset + allowance.spender.address}
                  scope={scope}
                  isWatched={isWatched}
                  allowance={allowance}
                />
              ))}
            </ul>
          )}
          <p className="footnote">{footnotes[isWatched ? 'watched' : 'own']}</p>
        </>
      )}
    </LoadedList>
  )
}
