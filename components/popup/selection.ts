import type { Chain } from '../../lib/chain/rpc/chain.ts'
import { type Account, isWatched } from '../../lib/storage/vault.ts'
import type { Scope } from '../hooks/use-chain-query.ts'

/** What the popup is showing, and what it could be switched to. */
export type Selection = { account: Account; accounts: Account[]; chain: Chain; chains: Chain[]; scope: Scope }

export type ScreenName =
  'home' | 'accounts' | 'chains' | 'send' | 'receive' | 'token' | 'add-token' | 'site' | 'inbox' | 'guard'
export type ScreenProps = { selection: Selection; onBack: () => void }

/** A watched account's payment gets its card, and can go no further. */
export const sendLabel = (account: Account) => (isWatched(account) ? 'Preview send' : 'Send')
