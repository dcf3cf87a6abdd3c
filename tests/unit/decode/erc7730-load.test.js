import { describe, expect, test, vi } from 'vitest'
import { isDescriptor, loadDescriptors } from '../../../lib/core/decode/erc7730/load.ts'
import { bundledRegistry } from '../../../lib/core/decode/erc7730/registry.ts'
import { registryAssets } from '../../../scripts/registry.mjs'
import { inDomain, onContract } from './erc7730-support.js'
import { router } from './support.js'

const stake = 'stake(uint256 amount)'
const staking = (...fields) => onContract({ [stake]: { intent: 'Stake', fields } })
const { context, display } = staking({ path: 'amount', label: 'Amount' })
const load = (files) => loadDescriptors(Object.entries(files).map(([path, json]) => ({ path, json })))

describe('loading', () => {
  test('merges includes, and passes over what is no descriptor or only an include', () => {
    const override = { formats: { [stake]: { fields: [{ path: 'amount', label: 'Stake' }] } } }
    const loaded = load({
      'acme/calldata-pool.json': {
        includes: '../shared/base.json',
        context,
        metadata: { owner: 'Acme' },
        display: override,
      },
      'shared/base.json': { display },
      'acme/tests/pool.json': { descriptor: '../calldata-pool.json', tests: [] },
    })
    expect(loaded).toMatchObject([
      { path: 'acme/calldata-pool.json', name: 'Acme', contracts: [{ chainId: 1, address: router }], formats: [stake] },
    ])
    const { descriptor } = loaded[0]
    expect(descriptor.display.formats[stake]).toEqual({ intent: 'Stake', fields: [{ path: 'amount', label: 'Stake' }] })
    expect(JSON.parse(JSON.stringify(descriptor))).toEqual(descriptor)
  })

  test("a single file may include one of the registry's standard descriptors", () => {
    const [{ formats }] = load({ 'vault.json': { includes: '../../ercs/calldata-erc4626-vaults.json', context } })
    expect(formats).toContain('deposit(uint256 assets, address receiver)')
  })

  test('one that binds by its domain has no contracts', () => {
    expect(load({ 'a.json': inDomain({ 'Mail(string to)': {} }, { domain: { name: 'Post' } }) })[0].contracts).toEqual(
      [],
    )
  })

  test.each([[[]], [null], ['text'], [{ abi: [] }]])('%j is no descriptor', (json) => {
    expect(isDescriptor(json)).toBe(false)
  })

  const nested = Array(40)
    .fill()
    .reduce((inner) => ({ fields: [inner] }), {})
  test.each([
    [{ context, includes: 'gone.json' }, 'includes "gone.json", which is not among the files'],
    [{ context, includes: 'bad.json' }, 'leads back to it'],
    [{ display }, 'applies to nothing'],
    [{ context }, 'display: is missing'],
    [onContract({}, '0x12'), 'address: must be an address'],
    [onContract({ '0x12345678': {} }), "is not a function's signature"],
    [inDomain({ Mail: {} }), 'must be a whole type'],
    [staking({ path: 'amount', format: 'money' }), 'format: must be one of raw'],
    [staking({ path: 'amount', $ref: '$.display.definitions.sum' }), 'is not defined'],
    [staking({ path: 'amount', label: 'Fee\u202e' }), 'no control or invisible characters'],
    [staking({ path: 'amount', format: 'unit', params: { decimals: 1e9 } }), 'decimals from 0 to 255'],
    [staking(nested), 'nested at most 32 deep'],
  ])('names the file and the cause of fault %#', (json, cause) => {
    expect(() => load({ 'good.json': { context, display }, 'bad.json': json })).toThrow(/^bad\.json: /)
    expect(() => load({ 'bad.json': json })).toThrow(cause)
  })
})

describe('the bundled registry', () => {
  const assets = new Map(registryAssets().map(({ relativeDest, contents }) => [relativeDest, contents]))
  const readAsset = async (path) => JSON.parse(assets.get(path))
  const aavePool = '0x87870Bca3F3fD6335C3F4ce8392D69350B4fA4E2'

  test('reads the index and one project, once each', async () => {
    const read = vi.fn(readAsset)
    const registry = bundledRegistry(read)
    expect(await registry(1, aavePool)).toMatchObject([{ source: expect.stringContaining('Aave') }])
    await registry(1, aavePool)
    expect(await registry(31337, aavePool)).toEqual([])
    expect(read.mock.calls.flat()).toEqual(['erc7730/index.json', 'erc7730/projects/aave.json'])
  })

  test('a failed read is tried again', async () => {
    const registry = bundledRegistry(vi.fn(readAsset).mockRejectedValueOnce(new Error('busy')))
    await expect(registry(1, aavePool)).rejects.toThrow('busy')
    expect(await registry(1, aavePool)).toHaveLength(1)
  })

  test('has a permit for USDC, and none for LINK, which has no such function', async () => {
    const registry = bundledRegistry(readAsset)
    expect(await registry(1, '0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48')).not.toEqual([])
    expect(await registry(1, '0x514910771AF9Ca656af840dff83E8264EcF986CA')).toEqual([])
  })
})
