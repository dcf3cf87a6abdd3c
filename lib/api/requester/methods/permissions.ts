import { invalidParams } from '../../../core/action/rpc-error.ts'
import { z } from '../../../core/action/zod.ts'
import { ask } from '../../../signing/queue/questions.ts'
import { read } from '../../../storage/database.ts'
import { type Connection, changeSite, connectionOf } from '../../../storage/settings/sites.ts'
import { type Caller, type Method, method } from '../caller.ts'
import { connectionsChanged, publicAccounts } from '../connections.ts'

// The methods of EIP-1102 and EIP-2255. The only permission that a site can hold is to see accounts.

async function connect(caller: Caller): Promise<Connection> {
  if (caller.accounts.length > 0) return caller
  await ask(caller, { kind: 'connect' })
  return read((reader) => connectionOf(reader, caller.requester))
}

function permissionsOf(invoker: string, { accounts, connectedAt }: Connection) {
  const caveats = [{ type: 'restrictReturnedAccounts', value: publicAccounts(accounts) }]
  return accounts.length > 0 ? [{ invoker, parentCapability: 'eth_accounts', caveats, date: connectedAt }] : []
}

const permissionParams = z.tuple([z.record(z.string(), z.unknown())])

function requireAccountsPermission([permissions]: z.output<typeof permissionParams>): void {
  if (!('eth_accounts' in permissions)) throw invalidParams('params[0]: must name eth_accounts, the only permission')
}

export const permissionMethods: Record<string, Method> = {
  eth_requestAccounts: async (caller) => publicAccounts((await connect(caller)).accounts),
  wallet_getPermissions: async (caller) => permissionsOf(caller.requester, caller),
  wallet_requestPermissions: method(permissionParams, async (caller, params) => {
    requireAccountsPermission(params)
    return permissionsOf(caller.requester, await connect(caller))
  }),
  wallet_revokePermissions: method(permissionParams, async ({ requester, accounts }, params) => {
    requireAccountsPermission(params)
    if (accounts.length > 0) await changeSite(requester, { accounts: [] })
    await connectionsChanged()
  }),
}
