import { useEffect, useState } from 'react'
import type { Address } from 'viem'
import { browser } from 'wxt/browser'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { Site } from '../../lib/storage/schema.ts'
import { KindTag } from '../devices/kind-tag.tsx'
import { useAction } from '../hooks/use-action.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { Icon } from '../ui/icon.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { SavingSelect } from '../ui/saving-select.tsx'
import { Identicon } from '../values/identicon.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { HexView } from '../values/value.tsx'
import { Empty, Page } from './layout.tsx'
import type { ScreenProps, Selection } from './selection.ts'

/** The origin of the tab under the popup, if that is a web page. */
export function useActiveOrigin(): string | undefined {
  const [origin, setOrigin] = useState<string>()
  useEffect(() => {
    browser.tabs.query({ active: true, currentWindow: true }).then(([tab]) => {
      if (tab?.url?.match(/^https?:/)) setOrigin(new URL(tab.url).origin)
    })
  }, [])
  return origin
}

/** A site has its own account and chain, which need not be those that the popup shows. */
function describe(site: Site | undefined, { accounts, chains }: Selection): string {
  if (!site) return 'Not connected'
  const account = accounts.find(({ address }) => address === site.accounts[0])
  const chain = chains.find(({ id }) => id === site.chainId)
  return ['Connected', account?.name, chain?.name].filter(Boolean).join(' · ')
}

export function SiteBar({ origin, selection, onOpen }: { origin: string; selection: Selection; onOpen: () => void }) {
  const sites = useOwnerQuery('sites.list', {})
  if (sites.state === 'loading') return null
  const site = sites.state === 'ready' ? sites.data.find((other) => other.origin === origin) : undefined
  return (
    <button type="button" className="item site-bar" onClick={onOpen}>
      <span className={`badge tone-${site ? 'good' : 'plain'}`}>
        <Icon name="globe" />
      </span>
      <span className="item-text">
        <strong>
          <UntrustedText text={origin.replace(/^https:\/\//, '')} />
        </strong>
        <span className="item-detail">
          <UntrustedText text={sites.state === 'ready' ? describe(site, selection) : 'Connection unknown'} />
        </span>
      </span>
      <Icon name="right" />
    </button>
  )
}

function Connection({ site, selection }: { site: Site; selection: Selection }) {
  const { origin, accounts: shared, chainId } = site
  // A busy action ignores further calls. Disconnect has its own, so that it works while a change is being saved.
  const sharing = useAction()
  const leaving = useAction()
  const share = (accounts: Address[]) => sharing.run(() => callOwner('sites.connect', { origin, accounts }))
  const without = (address: Address) => shared.filter((other) => other !== address)
  return (
    <>
      <SavingSelect
        label="Chain"
        value={chainId}
        save={(chosen) => callOwner('sites.setChain', { origin, chainId: chosen })}
      >
        {selection.chains.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </SavingSelect>
      <section>
        <h2 className="group-title">Accounts</h2>
        <ul className="items">
          {selection.accounts.map(({ address, name, signer }) => (
            <li key={address} className="item">
              <Identicon address={address} />
              <span className="item-text">
                <span className="item-line site-account">
                  <strong>
                    <UntrustedText text={name} />
                  </strong>
                  {address === shared[0] ? (
                    <span className="remark tone-good">In use</span>
                  ) : (
                    <>
                      {shared.includes(address) && (
                        <Button look="link" disabled={sharing.busy} onClick={() => share(without(address))}>
                          Stop sharing
                        </Button>
                      )}
                      <Button look="link" disabled={sharing.busy} onClick={() => share([address, ...without(address)])}>
                        {shared.includes(address) ? 'Use' : 'Share and use'}
                      </Button>
                    </>
                  )}
                </span>
                <span className="item-detail">
                  <HexView hex={address} />
                </span>
                <KindTag kind={signer.kind} />
              </span>
            </li>
          ))}
        </ul>
      </section>
      <div className="popup-actions">
        <ErrorNotice error={leaving.error ?? sharing.error} />
        <Button busy={leaving.busy} onClick={() => leaving.run(() => callOwner('sites.disconnect', { origin }))}>
          Disconnect
        </Button>
        <p className="footnote">Disconnecting does not revoke allowances.</p>
      </div>
    </>
  )
}

export function SiteScreen({ origin, selection, onBack }: ScreenProps & { origin: string }) {
  const sites = useOwnerQuery('sites.list', {})
  return (
    <Page name="site" title="This site" onBack={onBack}>
      <p className="panel site-origin">
        <Icon name="globe" />
        <UntrustedText text={origin} />
      </p>
      <Loaded query={sites}>
        {(list) => {
          const site = list.find((other) => other.origin === origin)
          if (site) return <Connection site={site} selection={selection} />
          return (
            <Empty icon="block" title="Not connected">
              This site cannot see your accounts. To connect, use its own connect button and choose Countersign.
            </Empty>
          )
        }}
      </Loaded>
    </Page>
  )
}
