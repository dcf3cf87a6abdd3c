import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { refused } from '../support/actions.js'
import { ether, expect, test } from '../support/index.js'
import { checkScreen } from '../support/screens.js'
import { startSourcify } from '../support/sourcify.js'

const method = 'stakeFor(address onBehalfOf,uint32 lockDays,bytes memo)'
const rowsOf = ({ card }) => card.rows.map(({ label, value }) => `${label}: ${value}`).join('\n')
const versionOf = async (dapp) => (await dapp.request('countersign_getContext')).policy_version

function save(name, contents) {
  const path = test.info().outputPath(name)
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, typeof contents === 'string' ? contents : JSON.stringify(contents))
  return path
}

async function deployStaking(chain, onBehalfOf = chain.accounts[0]) {
  const { address, abi } = await chain.deploy('Staking')
  return { address, abi, call: chain.call(address, abi, 'stakeFor', [onBehalfOf, 30, '0x'], ether(1)) }
}

const descriptorOf = (chain, address, intent) => ({
  context: { contract: { deployments: [{ chainId: chain.id, address }] } },
  metadata: { owner: 'Staking' },
  display: {
    formats: {
      [method]: {
        intent,
        fields: [
          { path: 'onBehalfOf', label: 'For', format: 'addressName' },
          { path: 'lockDays', label: 'Days locked', format: 'raw' },
        ],
      },
    },
  },
})

test('from a refusal, a verified proxy is taught in two clicks', async ({ wallet, dapp, chain, owner }) => {
  const { address, abi, call } = await deployStaking(chain)
  const implementation = chain.accounts[7]
  const contracts = { [address]: { name: 'ERC1967Proxy', abi: [], implementations: [implementation] } }
  const sourcify = await startSourcify(contracts)
  await owner('decoders.setSourcify', { url: sourcify.url })
  const before = await versionOf(dapp)

  await expect(dapp.send(call)).rejects.toMatchObject(refused('OPAQUE_PAYLOAD'))
  const { page } = await wallet.nextReview({ kind: 'refusal' })
  await checkScreen(page, 'teach-refusal')
  expect(sourcify.asked).toEqual([])
  const lookUp = () => page.getByRole('button', { name: 'Look it up on Sourcify' }).click()
  await lookUp()
  await expect(page.getByRole('alert')).toContainText(`this proxy's implementation, ${implementation}`)
  contracts[implementation] = { status: 429, message: 'Slow down' }
  await lookUp()
  await expect(page.getByRole('alert')).toContainText('error 429. It says: "Slow down"')

  contracts[implementation] = { name: 'Staking', abi }
  await lookUp()
  await expect(page.getByText('lockDays')).toBeVisible()
  await checkScreen(page, 'teach-preview')
  expect(await versionOf(dapp)).toBe(before)
  await page.getByRole('button', { name: 'Teach it' }).click()
  await expect(page.getByText('can read this now')).toBeVisible()
  await sourcify.stop()
  expect(await versionOf(dapp)).not.toBe(before)
  expect(await chain.sent()).toEqual([])

  const outcome = dapp.send(call)
  const review = await wallet.nextReview()
  expect(review.card.title).toBe('Call stakeFor')
  await expect(review.page.getByText("Sourcify's verified ABI of Staking, behind ERC1967Proxy").first()).toBeVisible()
  await checkScreen(review.page, 'taught-card')
  await review.approve()
  expect((await chain.receipt(await outcome)).status).toBe('success')
  await expect(dapp.send((await deployStaking(chain)).call)).rejects.toMatchObject(refused('OPAQUE_PAYLOAD'))
})

test('a pasted signature must re-encode the call, and a trusted type holds for one contract', async ({
  wallet,
  dapp,
  chain,
}) => {
  const { address, call } = await deployStaking(chain, chain.accounts[5])
  await expect(dapp.send(call)).rejects.toMatchObject(refused('OPAQUE_PAYLOAD'))
  const { page } = await wallet.nextReview({ kind: 'refusal' })
  await page.getByRole('button', { name: 'Paste a signature' }).click()
  async function paste(signature) {
    await page.getByLabel('Function signature').fill(signature)
    await page.getByRole('button', { name: 'Preview' }).click()
  }
  await paste('stakeFor(address, uint256, bytes)')
  await expect(page.getByRole('alert')).toContainText("no function with this call's selector")
  await paste('  function stakeFor( address onBehalfOf, uint32 lockDays, bytes calldata ) external payable {')
  await page.getByRole('button', { name: 'Teach it' }).click()
  await expect(page.getByText('can read this now')).toBeVisible()

  await test.step('its beneficiary reaches the policy', async () => {
    await wallet.addAddress({ chain_id: chain.id, address, name: 'Staking' })
    await wallet.setPolicy({ version: 1, sites: { known_addresses_only: true } })
    const denial = { ...refused('POLICY_DENIED'), message: expect.stringContaining(chain.accounts[5]) }
    await expect(dapp.send(call)).rejects.toMatchObject(denial)
    await wallet.setPolicy({ version: 1 })
  })

  const sign = (verifyingContract, type = 'bytes32') =>
    dapp.request('eth_signTypedData_v4', [
      chain.accounts[0],
      {
        domain: { name: 'Ballot', chainId: chain.id, verifyingContract },
        types: { Vote: [{ name: 'proposal', type }] },
        primaryType: 'Vote',
        message: { proposal: `0x${'ab'.repeat(32)}` },
      },
    ])
  await expect(sign(address)).rejects.toMatchObject(refused('OPAQUE_PAYLOAD'))
  await page.getByRole('button', { name: 'Trust this type' }).click()
  await checkScreen(page, 'teach-type')
  await page.getByRole('button', { name: 'Trust it' }).click()
  await expect(page.getByRole('alert')).toContainText('password is wrong')
  await page.getByLabel('Your password').fill(wallet.password)
  await page.getByRole('button', { name: 'Trust it' }).click()
  await expect(page.getByText('This type is trusted')).toBeVisible()
  const signature = sign(address)
  const review = await wallet.nextReview()
  expect(review.card.warnings.join()).toContain('Effects unknown')
  await review.approve()
  expect(await signature).toMatch(/^0x\w{130}$/)
  await expect(sign(chain.addresses.router)).rejects.toMatchObject(refused('OPAQUE_PAYLOAD'))
  await expect(sign(address, 'bytes')).rejects.toMatchObject(refused('OPAQUE_PAYLOAD'))
})

test("a requester's descriptor has no effect, and one replaced during a review voids it", async ({
  wallet,
  dapp,
  chain,
  expectNothingSent,
}) => {
  const { address, abi, call } = await deployStaking(chain)
  const descriptor = descriptorOf(chain, address, 'Stake')
  await expect(dapp.send({ ...call, abi, descriptor, erc7730: descriptor })).rejects.toMatchObject(
    refused('OPAQUE_PAYLOAD'),
  )
  await expect(dapp.prepare(call, { descriptor })).rejects.toMatchObject({ code: -32602 })
  await expect(dapp.request('decoders.add', [{ decoders: [descriptor] }])).rejects.toMatchObject({ code: 4200 })

  await wallet.teach({ descriptors: [save('calldata-Staking.json', descriptor)] })
  const outcome = dapp.submit(await dapp.prepare(call))
  const review = await wallet.nextReview()
  expect(review.card.title).toBe('Stake')
  expect(rowsOf(review)).toContain('Days locked: 30')

  await wallet.teach({ descriptors: [save('calldata-Staking.json', descriptorOf(chain, address, 'Lock up'))] })
  await review.approve()
  await expect(outcome).rejects.toMatchObject(refused('POLICY_CHANGED'))
  dapp.send(call)
  expect((await wallet.nextReview()).card.title).toBe('Lock up')
  await expectNothingSent()
})

test('Settings imports a folder of artifacts with a preview, and removes it', async ({
  wallet,
  dapp,
  chain,
  owner,
  rpc,
}) => {
  const { abi, call } = await deployStaking(chain)
  const folder = dirname(
    dirname(save('out/Staking.sol/Staking.json', `\ufeff${JSON.stringify({ abi, bytecode: { object: '0x' } })}`)),
  )
  save('out/build-info/1.json', 'not read')
  save('out/Broken.sol/Broken.json', { abi: [{ type: 'function', name: 'f', inputs: [{ type: 'uint257' }] }] })
  const before = await versionOf(dapp)

  const page = await wallet.context.newPage()
  await page.goto(`chrome-extension://${wallet.extensionId}/options.html#contracts`)
  await expect(page.getByText('You have taught nothing yet')).toBeVisible()
  await checkScreen(page, 'contracts-empty')
  const press = (name) => page.getByRole('button', { name }).click()
  await press('Import files')
  await page.getByLabel('Files', { exact: true }).setInputFiles(`${folder}/Broken.sol/Broken.json`)
  await page.getByLabel('Or a folder').setInputFiles(folder)
  await expect(page.getByLabel('Files', { exact: true })).toHaveValue('')
  await press('Preview')
  await expect(page.getByRole('alert')).toContainText(
    'Broken.sol/Broken.json: abi[0].inputs[0].type: is not a Solidity type',
  )
  await checkScreen(page, 'contracts-import')
  expect(await versionOf(dapp)).toBe(before)

  save('out/Broken.sol/Broken.json', { abi: [] })
  await page.getByLabel('Or a folder').setInputFiles(folder)
  await press('Preview')
  await page.getByText('Reads 2 functions').click()
  await checkScreen(page, 'contracts-preview')
  await press('Teach it')
  await expect(page.getByText('out (1 file)')).toBeVisible()
  await checkScreen(page, 'contracts')
  expect((await dapp.prepare(call)).action.calls[0].method).toBe('stakeFor(address,uint32,bytes)')

  await test.step('only on a development chain', async () => {
    const chains = (rpcUrls) => owner('chains.replace', { chains: [{ id: chain.id, name: 'Anvil', rpcUrls }] })
    await chains([rpc.url, 'https://rpc.invalid'])
    await expect(dapp.prepare(call)).rejects.toMatchObject(refused('OPAQUE_PAYLOAD'))
    await chains([rpc.url])
  })

  await press('Remove all')
  await press('Remove it')
  await expect(page.getByText('You have taught nothing yet')).toBeVisible()
  await expect(dapp.prepare(call)).rejects.toMatchObject(refused('OPAQUE_PAYLOAD'))
})
