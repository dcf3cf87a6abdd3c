import { assetSchema } from '../../../core/action/asset.ts'
import { address, chainId } from '../../../core/action/primitives.ts'
import { z } from '../../../core/action/zod.ts'
import { addressValue } from '../../../core/card/values.ts'
import { listAllowances } from '../../../portfolio/all-allowances.ts'
import { revocationOf } from '../../../portfolio/allowances.ts'
import { requestAsOwner } from '../../../signing/owner-requests.ts'
import { requireChain } from '../../../storage/settings/chains.ts'
import { loadDirectory } from '../../../storage/settings/directory.ts'
import { command, query } from '../message.ts'

const scope = z.strictObject({ chainId, account: address })

export const allowanceMessages = {
  'allowances.list': query('unlocked', scope.extend({ isRefresh: z.boolean().optional() }), async (wanted) =>
    listAllowances(await requireChain(wanted.chainId), wanted.account, wanted.isRefresh),
  ),
  'allowances.revoke': command(
    'unlocked',
    scope.extend({ asset: assetSchema, spender: address }),
    async ({ chainId, account, asset, spender }) => {
      const rows = [{ label: 'Spender', value: addressValue({ directory: await loadDirectory(chainId) }, spender) }]
      const preview = { title: 'Revoke an allowance', rows }
      return { id: await requestAsOwner({ chainId, account }, revocationOf(asset, spender), preview) }
    },
  ),
}
