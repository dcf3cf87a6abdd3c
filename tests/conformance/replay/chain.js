import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { concatHex, createPublicClient, http, toHex } from 'viem'
import { delegate, delegationPrefix, guardContracts } from '../../../lib/core/action/guard/contracts.ts'
import { deployGuard } from '../../../lib/testing/guard.ts'
import { startAnvil } from '../../support/anvil.js'
import { account } from './traffic.js'

async function startFromGenesis(genesis, args) {
  const folder = await mkdtemp(join(tmpdir(), 'countersign-replay-'))
  try {
    const file = join(folder, 'genesis.json')
    await writeFile(file, JSON.stringify(genesis))
    return await startAnvil({ chainId: 1, args: ['--init', file, '--accounts', 0, ...args] })
  } finally {
    await rm(folder, { recursive: true })
  }
}

/** A new anvil that holds only the state that one transaction read. Its head has the real block's number and time. */
export async function startReplayChain({ header, hardfork, state }) {
  const { number, timestamp, gasLimit, baseFeePerGas, coinbase } = header
  const genesis = {
    config: { chainId: 1 },
    number: toHex(number - 1),
    timestamp: toHex(timestamp - 1),
    difficulty: '0x0',
    gasLimit,
    baseFeePerGas,
    coinbase,
    alloc: state,
  }
  const anvil = await startFromGenesis(genesis, ['--hardfork', hardfork])
  const client = createPublicClient({ transport: http(anvil.url, { retryCount: 0 }), cacheTime: 0 })
  // Each block is one second after the last, however long the test takes, so that every run mines the same result.
  await client.request({ method: 'anvil_setBlockTimestampInterval', params: [1] })
  // Anvil's proofs do not lead to the state root of its first block.
  await client.request({ method: 'evm_mine' })
  return { ...anvil, client }
}

async function readGuardContracts() {
  const anvil = await startAnvil()
  try {
    await deployGuard(anvil.url)
    const client = createPublicClient({ transport: http(anvil.url) })
    const entries = guardContracts.map(async ({ address }) => [
      address.toLowerCase(),
      { balance: '0x0', nonce: '0x1', code: await client.getCode({ address }) },
    ])
    return Object.fromEntries(await Promise.all(entries))
  } finally {
    await anvil.stop()
  }
}

let deployed

/** The transaction's state with the guard's contracts, and the account delegated. An older block gets Prague's rules. */
export async function withGuard({ state, hardfork, ...transaction }) {
  deployed ??= readGuardContracts()
  const code = concatHex([delegationPrefix, delegate.address]).toLowerCase()
  return {
    ...transaction,
    hardfork: /^(prague|osaka)$/i.test(hardfork) ? hardfork : 'prague',
    state: { ...(await deployed), ...state, [account]: { ...state[account], code } },
  }
}
