import { invalidParams } from '../../action/rpc-error.ts'
import { z } from '../../action/zod.ts'
import { ask } from '../../prompts/questions.ts'
import { type Connection, changeSite, connectionOf } from '../../settings/sites.ts'
import { read } from '../../store/database.ts'
import { type Caller, type Method, method } from '../caller.ts'
import { connectionsChanged } from '../connections.ts'
import { publicAccounts } from '../page-state.ts'

// EIP-1102 and EIP-2255. The only permission is to see accounts.

async function connect(caller: Caller): Promise<Connection> {
  if (caller.accounts.length > 0) return caller
  await ask(caller.requester, caller.request, { kind: 'connect' })
  return read((reader) => connectionOf(reader, caller.requester))
}

function permissionsOf(invoker: string, { accounts, connectedAt }: Connection) {
  const caveats = [{ type: 'restrictReturnedAccounts', value: publicAccounts(accounts) }]
  return accounts.length > 0 ? [{ invoker, parentCapability: 'eth_accounts', caveats, date: connectedAt }] : []
}

const wanted = z.tuple([z.record(z.string(), z.unknown())])

function requireAccounts([permissions]: z.output<typeof wanted>): void {
  if (!('eth_accounts' in permissions)) throw invalidParams('params[0]: must name eth_accounts, the only permission')
}

export const permissionMethods: Record<string, Method> = {
  eth_accounts: async ({ accounts }) => publicAccounts(accounts),
  eth_coinbase: async ({ accounts }) => publicAccounts(accounts)[0],
  eth_requestAccounts: async (caller) => publicAccounts((await connect(caller)).accounts),
  wallet_getPermissions: async (caller) => permissionsOf(caller.requester, caller),
  wallet_requestPermissions: method(wanted, async (caller, params) => {
    requireAccounts(params)
    return permissionsOf(caller.requester, await connect(caller))
  }),
  wallet_revokePermissions: method(wanted, async ({ requester, accounts }, params) => {
    requireAccounts(params)
    if (accounts.length > 0) await changeSite(requester, { accounts: [] })
    await connectionsChanged()
  }),
}
