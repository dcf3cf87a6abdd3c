import { isDevelopmentNode } from '../chain/rpc/development.ts'
import type { Network } from '../chain/rpc/network.ts'
import { nowSeconds } from '../platform/clock.ts'

const maxHeadAgeSeconds = 5 * 60

/** Whether a block of this time is too old to pass for the present. A development node mines only on demand. */
export const isOldHead = async (network: Network, time: number) =>
  nowSeconds() - time > maxHeadAgeSeconds && !(await isDevelopmentNode(network))
