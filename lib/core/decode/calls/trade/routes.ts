import { metaMask } from '../aggregators/metamask.ts'
import { odos } from '../aggregators/odos.ts'
import { okx } from '../aggregators/okx.ts'
import { rango } from '../aggregators/rango.ts'
import { routers } from '../aggregators/routers.ts'
import { walletRouters } from '../aggregators/wallets.ts'
import { zeroEx } from '../aggregators/zero-ex.ts'
import { across } from '../bridges/across.ts'
import { cctp } from '../bridges/cctp.ts'
import { deBridge } from '../bridges/debridge.ts'
import { lifi } from '../bridges/lifi.ts'
import { mayan } from '../bridges/mayan.ts'
import { relay } from '../bridges/relay.ts'
import { rollups } from '../bridges/rollups.ts'
import { socket } from '../bridges/socket.ts'
import { stargate } from '../bridges/stargate.ts'
import { thorchain } from '../bridges/thorchain.ts'

/** The decoders of every aggregator and bridge. */
export const routes = [
  ...[metaMask, zeroEx, okx, odos, rango, routers, walletRouters].flat(),
  ...[lifi, relay, socket, across, rollups, stargate, cctp, mayan, deBridge, thorchain].flat(),
]
