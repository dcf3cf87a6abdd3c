import { KECCAK256_RLP_S } from '@ethereumjs/util'
import { getAddress, hexToBytes } from 'viem'
import { expect, test } from 'vitest'
import { emptyCodeHash } from '../../lib/chain/rpc/state.ts'
import { Overlay } from '../../lib/chain/simulate/evm/block-state.ts'
import { limits } from '../../lib/chain/simulate/evm/budget.ts'
import { execute } from '../../lib/chain/simulate/evm/machine.ts'
import { settleRecords } from '../../lib/chain/simulate/records/records.ts'
import { simulatorOf } from '../../lib/chain/simulate/simulator.ts'
import { handoversIn } from '../../lib/core/action/account-records.ts'
import { watching } from '../unit/simulate/support.js'
import { blocks, callOf, runIn } from './prestate.js'

// Finds the sender's other records in every real call that succeeded, and counts those that would be warned of. No
// decoder, token list or address book takes part, so a card has at most these warnings.

/** The calls that do hand authority over, as a model judged from their functions. Any other warning is a false alarm. */
const trueHandovers = {
  '19933612/128': 'value', // EigenLayer's delegateTo
  '25229957/105': 'successor', // ENS's setOwner
}

/** The state that a transaction read. All else reads as empty. */
function accountsOf({ codes }, { prestate }) {
  const entries = Object.entries(prestate).map(([address, { balance, nonce, codeHash = emptyCodeHash, storage }]) => {
    const slots = new Map(Object.entries(storage).map((entry) => entry.map(BigInt)))
    const code = hexToBytes(codes[codeHash] ?? '0x')
    return [
      address,
      { balance: BigInt(balance), nonce: BigInt(nonce), codeHash, storageRoot: KECCAK256_RLP_S, code, slots },
    ]
  })
  return new Map(entries)
}

async function recordsOf(block, transaction, { from, fees, ...call }) {
  const { block: parent } = runIn(block, { number: block.number - 1, hash: block.header.parentHash, header: {} }, [])
  const accounts = accountsOf(block, transaction)
  const rules = { fork: block.hardfork, foreignOpcodes: [], hasSameGas: true }
  const setup = { chainId: 1, rules, parent, limits, tick() {}, adjustGas: (gas) => gas }
  async function run(request) {
    const results = await execute({ ...setup, state: new Overlay({ accounts }, () => undefined) }, request)
    return { kind: 'answered', results }
  }
  const logs = transaction.result.logs.map((log) => ({ ...log, address: getAddress(log.address) }))
  const input = { block: parent, account: from, transactions: [{ ...call, ...fees }] }
  const { records } = await simulatorOf({ run }, { logs }).simulate(input, watching(from))

  // A contract counts as a token if the transaction read its code, and that has balanceOf's and allowance's selectors.
  function tokenFacts(contract) {
    const code = block.codes[accounts.get(contract.toLowerCase())?.codeHash] ?? ''
    return { standard: code.includes('6370a08231') && code.includes('63dd62ed3e') ? 'erc20' : 'none' }
  }
  return (await settleRecords(records, new Map(), { tokenFacts }))[0]
}

test('real calls are warned of only where they hand authority over', { timeout: 300_000 }, async () => {
  const found = []
  for (const block of blocks) {
    for (const transaction of block.transactions) {
      const call = callOf(transaction, { dropsAccessList: true })
      if (!call || call.data === '0x' || !transaction.result.status) continue
      const { index, kind } = transaction
      found.push({ id: `${block.number}/${index}`, kind, records: await recordsOf(block, transaction, call) })
    }
  }
  const isWarned = ({ records }) => handoversIn([records]).length > 0
  const lines = ['wallet', 'machine'].map((kind) => {
    const calls = found.filter((each) => each.kind === kind)
    const [changing, warned] = [calls.filter(({ records }) => records.length > 0), calls.filter(isWarned)]
    const falseAlarms = warned.filter(({ id }) => !trueHandovers[id])
    return `${kind}: ${calls.length} calls, ${changing.length} change other records, ${warned.length} warned of, ${falseAlarms.length} falsely`
  })
  process.stdout.write(`\nThe account's other records\n${lines.join('\n')}\n\n`)

  const warnings = found.filter(isWarned).map(({ id, records }) => [
    id,
    handoversIn([records])
      .map(({ as }) => as)
      .join(),
  ])
  expect(Object.fromEntries(warnings)).toEqual(trueHandovers)
  // A transfer or a swap that was not explained would show here first.
  expect(found.filter(({ records }) => records.length > 0).length / found.length).toBeLessThan(0.07)
})
