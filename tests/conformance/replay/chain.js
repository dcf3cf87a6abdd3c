import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createPublicClient, http, toHex } from 'viem'
import { startAnvil } from '../../support/anvil.js'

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
