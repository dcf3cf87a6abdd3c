import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { getAddress } from 'viem'
import { describe, expect, inject, test } from 'vitest'
import { checkHeader } from '../../lib/chain/rpc/header.ts'
import { toReply } from '../../lib/chain/rpc/reply.ts'
import { FalseProof, proofSchema, readProof } from '../../lib/chain/rpc/state.ts'
import { toRunResult } from '../../lib/chain/simulate/rpc-witness.ts'

function exchangesOf(method) {
  const folder = join(inject('corpus'), 'execution-apis', method)
  return readdirSync(folder).map((name) => {
    const lines = readFileSync(join(folder, name), 'utf8').split('\n')
    const [request, reply] = ['>> ', '<< '].map((mark) =>
      JSON.parse(lines.find((line) => line.startsWith(mark)).slice(3)),
    )
    return { name, request, reply }
  })
}

const simulations = exchangesOf('eth_simulateV1')
const proofs = exchangesOf('eth_getProof')
const read = (body, calls) => toRunResult(toReply(body, 'http://127.0.0.1'), calls)

test('the corpus is whole', () => expect([simulations.length, proofs.length]).toEqual([91, 4]))

describe('eth_simulateV1', () => {
  // The wallet asks for one block, so a reply of several is read block by block, and refused as a whole.
  test.each(simulations.filter(({ reply }) => reply.result))('$name', ({ reply }) => {
    for (const block of reply.result) {
      const results = block.calls.map(({ status, returnData, error, gasUsed, logs }) => ({
        status: status === '0x1',
        returnData: error?.data ?? returnData,
        gasUsed: BigInt(gasUsed),
        logs: logs.map(({ address, topics, data }) => ({ address: getAddress(address), topics, data })),
      }))
      expect(read({ result: [block] }, results.length)).toEqual({ kind: 'answered', results })
      expect(read({ result: [block] }, results.length + 1).kind).toBe('unavailable')
      expect(checkHeader(block, block.hash)).toMatchObject({ stateRoot: block.stateRoot })
      expect(checkHeader({ ...block, gasUsed: '0x123456' }, block.hash)).toBe('false')
    }
    if (reply.result.length !== 1) expect(read(reply, reply.result[0]?.calls.length).kind).toBe('unavailable')
  })

  const invalidities = { [-38012]: 'fee', [-38013]: 'gas', [-38014]: 'funds' }

  test.each(simulations.filter(({ reply }) => reply.error))('$name is an error', ({ reply }) => {
    const invalidity = invalidities[reply.error.code]
    const cause = expect.stringContaining(reply.error.message.slice(0, 40))
    expect(read(reply, 1)).toEqual(invalidity ? { kind: 'invalid', invalidity } : { kind: 'unavailable', cause })
  })
})

describe('eth_getProof', () => {
  // The corpus has no header of their block.
  test('all four lead from one root', async () => {
    const roots = await Promise.all(
      proofs.map(
        async ({ request, reply }) => (await readProof(request.params[0], proofSchema.parse(reply.result))).root,
      ),
    )
    expect(new Set(roots).size).toBe(1)
  })

  test.each(proofs)('$name', async ({ request: { params }, reply: { result } }) => {
    expect(await readProof(params[0], proofSchema.parse(result))).toMatchObject({
      balance: BigInt(result.balance),
      nonce: BigInt(result.nonce),
      codeHash: result.codeHash,
      storageRoot: result.storageHash,
      slots: new Map(result.storageProof.map(({ key, value }) => [BigInt(key), BigInt(value)])),
    })
    expect(result.storageProof).toHaveLength(params[1].length)
    for (const change of [{ balance: '0x77' }, { accountProof: result.accountProof.slice(0, -1) }]) {
      await expect(readProof(params[0], proofSchema.parse({ ...result, ...change }))).rejects.toThrow(FalseProof)
    }
  })
})
