import { useState } from 'react'
import type { Address } from 'viem'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { Chain } from '../../lib/chain/rpc/chain.ts'
import { invalidParams } from '../../lib/core/action/rpc-error.ts'
import { changedElsewhere } from '../../lib/core/action/stale-edit.ts'
import type { Site } from '../../lib/storage/schema.ts'
import type { Account } from '../../lib/storage/vault.ts'
import { AccountView } from '../devices/account-view.tsx'
import { useAction } from '../hooks/use-action.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Select } from '../ui/field.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { ErrorNotice } from '../ui/notice.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { ChainSelect, nameOfChain } from './chain-select.tsx'
import { FormDialog } from './dialog.tsx'
import { useOverlay } from './overlay.tsx'
import { DialogButton, Empty, Group, Item, RowButton, Section, Tile } from './section.tsx'

type SiteProps = { site: Site; accounts: Account[]; chains: Chain[] }

const nameOf = (accounts: Account[], address: Address) =>
  accounts.find((account) => account.address === address)?.name ?? address

function EditSite({ site, accounts, chains }: SiteProps) {
  const { origin } = site
  // The first shared account is the one that the site currently uses.
  const [shared, setShared] = useState(site.accounts)
  const [chainId, setChainId] = useState(site.chainId)
  const without = (address: string) => shared.filter((other) => other !== address)

  async function send() {
    if (shared.length === 0) throw invalidParams('Choose at least one account, or cancel and disconnect the site.')
    const now = (await callOwner('sites.list', {})).find((each) => each.origin === origin)
    if (now?.accounts.join() !== site.accounts.join())
      throw changedElsewhere(now ? 'The accounts of this site were changed' : 'This site was disconnected')
    if (shared.join() !== site.accounts.join()) await callOwner('sites.connect', { origin, accounts: shared })
    if (chainId !== site.chainId) await callOwner('sites.setChain', { origin, chainId })
    return `The connection to ${origin} was saved.`
  }

  return (
    <FormDialog title={origin} submit="Save" onSubmit={send}>
      <fieldset className="checklist">
        <legend>Accounts that it can see</legend>
        {accounts.map(({ address, name, signer }) => (
          <label key={address}>
            <input
              type="checkbox"
              checked={shared.includes(address)}
              onChange={({ currentTarget: target }) =>
                setShared(target.checked ? [...shared, address] : without(address))
              }
            />
            <span>
              <AccountView address={address} name={name} kind={signer.kind} />
            </span>
          </label>
        ))}
      </fieldset>
      {shared.length > 1 && (
        <Select
          label="Account in use"
          value={shared[0]}
          onChange={({ currentTarget: target }) => setShared([target.value as Address, ...without(target.value)])}
        >
          {accounts
            .filter(({ address }) => shared.includes(address))
            .map(({ address, name }) => (
              <option key={address} value={address}>
                {name}
              </option>
            ))}
        </Select>
      )}
      <ChainSelect chains={chains} value={chainId} onChange={setChainId} />
    </FormDialog>
  )
}

function SiteItem(props: SiteProps) {
  const { site, accounts, chains } = props
  const { close } = useOverlay()
  const { run, error } = useAction()

  async function disconnect() {
    await callOwner('sites.disconnect', { origin: site.origin })
    close(`${site.origin} was disconnected.`)
  }

  const actions = (
    <>
      <DialogButton of={site.origin} dialog={<EditSite {...props} />}>
        Edit
      </DialogButton>
      <RowButton of={site.origin} onClick={() => run(disconnect)}>
        Disconnect
      </RowButton>
    </>
  )
  const names = site.accounts.map((address) => nameOf(accounts, address)).join(', ')
  return (
    <Item picture={<Tile icon="globe" />} name={site.origin} actions={actions}>
      <p>
        <UntrustedText text={`${nameOfChain(chains, site.chainId)} · ${names}`} />
      </p>
      <ErrorNotice error={error} />
    </Item>
  )
}

function SiteList({ sites }: { sites: Site[] }) {
  const accountList = useOwnerQuery('accounts.list', {})
  const chainList = useOwnerQuery('chains.list', {})
  if (sites.length === 0) {
    return (
      <Empty icon="globe" title="No site is connected">
        Open a site and choose Countersign as your wallet. It is listed here once you let it connect.
      </Empty>
    )
  }
  return (
    <Loaded query={accountList}>
      {({ accounts }) => (
        <Loaded query={chainList}>
          {({ chains }) => (
            <Group>
              {sites.map((site) => (
                <SiteItem key={site.origin} site={site} accounts={accounts} chains={chains} />
              ))}
            </Group>
          )}
        </Loaded>
      )}
    </Loaded>
  )
}

export function Sites() {
  return (
    <Section
      title="Connected sites"
      lead="A connected site sees the accounts that you chose, and can ask you to sign. Disconnecting does not revoke the allowances that you gave it."
    >
      <Loaded query={useOwnerQuery('sites.list', {})}>{(sites) => <SiteList sites={sites} />}</Loaded>
    </Section>
  )
}
