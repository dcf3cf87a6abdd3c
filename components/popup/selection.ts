import type { OwnerResult } from '../../lib/owner/dispatch.ts'
import type { Scope } from './use-chain-query.ts'

export type Account = OwnerResult<'accounts.list'>['accounts'][number]
export type Chain = OwnerResult<'chains.list'>['chains'][number]

/** What the popup is showing, and what it could be switched to. */
export type Selection = { account: Account; accounts: Account[]; chain: Chain; chains: Chain[]; scope: Scope }

export type ScreenName = 'home' | 'accounts' | 'chains' | 'send' | 'receive' | 'token' | 'add-token' | 'site' | 'inbox'
export type ScreenProps = { selection: Selection; onBack: () => void }
