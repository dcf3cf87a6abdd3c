import { expect } from 'countersign/testing'
import { ether, usdc } from './calls.js'
import { deployOwn } from './test-dapp.js'

// What some of the test dapp's buttons need `before` they are pressed, to be done `next`, and to be true `after`.
// `warning` is on its card, and `outcomes` lists its answers if there are several. `prompts` counts its cards, if they are fewer.
// Each function is given `{ page, open, chain, account, openChain, approve }`.

const fill = (values) => async (stage) => {
  for (const [id, value] of Object.entries(values(stage))) await stage.page.locator(`#${id}`).fill(value)
}

/** Reloads the page with one of its own contracts. */
const withContract =
  (name, args, furnish) =>
  async ({ chain, open, account }) => {
    const contract = await deployOwn(chain, name, args)
    await furnish?.(contract, account)
    await open(`?contract=${contract.address}`)
  }

const inOrder =
  (...steps) =>
  async (stage) => {
    for (const step of steps) await step(stage)
  }

const shows = (id, text) => (stage) =>
  expect(stage.page.locator(`#${id}`)).toContainText(text(stage), { ignoreCase: true })
const showsAccount = (id) => ({ after: shows(id, ({ account }) => account) })
const openPicker = ({ page }) => page.locator('#openNetworkPicker').click()

async function copyCode(chain, { address }, to) {
  await chain.rpc('anvil_setCode', [to, await chain.publicClient.getCode({ address })])
}

async function placeMainnetTokens({ chain, account }) {
  const mainnetUsdc = '0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48'
  await copyCode(chain, { address: chain.addresses.usdc }, mainnetUsdc)
  await chain.send(chain.call(mainnetUsdc, chain.abis.token, 'mint', [account, usdc(1)]))
  await copyCode(chain, await chain.deploy('Artworks', [account]), '0xBC4CA0EdA7647A8aB7C2061c2E118A18a936f13D')
}

async function placeEns({ chain, account }) {
  await copyCode(chain, await chain.deploy('OneName', [account]), '0x00000000000C2E074eC69A0dFb2997BA6C7d2e1e')
}

async function sendBatch({ page, chain, account, approve }) {
  const batch = {
    version: '2.0.0',
    chainId: '0x1',
    from: account,
    atomicRequired: false,
    calls: [{ to: chain.accounts[1], value: '0x1' }],
  }
  const asked = page.evaluate(
    (batch) => window.ethereum.request({ method: 'wallet_sendCalls', params: [batch] }),
    batch,
  )
  const { result } = await approve(asked)
  await expect.poll(() => chain.publicClient.getTransactionCount({ address: account })).toBe(1)
  await page.locator('#eip5792RequestIdInput').fill(result.id)
}

const spender = '0x9bc5baF874d2DA8D216aE9f137804184EE5AfEF4'
const decided = (count) => ['works', 'works', ...Array(count - 2).fill('refused: 4001')]
const tenInTurn = { outcomes: decided(10) }
const tenAtOnce = { outcomes: [...decided(8), 'refused: -32005', 'refused: -32005'] }

export const steps = {
  connectButton: showsAccount('accounts'),
  getAccounts: showsAccount('getAccountsResult'),
  getPermissions: { after: shows('permissionsResult', () => 'eth_accounts') },
  revokeAccountsPermission: { after: ({ page }) => expect(page.locator('#accounts')).toBeEmpty() },
  requestPermissions: showsAccount('accounts'),
  ensSubmit: {
    before: inOrder(
      placeEns,
      fill(() => ({ ensInput: 'owner.eth' })),
    ),
    ...showsAccount('ensResult'),
  },
  openNetworkPicker: {
    next: ({ page }) => page.locator('[data-chain-id="0xaa36a7"]').click(),
    after: shows('currentNetworkName', () => 'Sepolia'),
  },
  mintSepoliaERC20: { before: ({ open }) => open() },
  // The page names this port. If something else holds it, anvil does not start and the button is never pressed.
  addEthereumChain: { before: ({ openChain }) => openChain({ chainId: 1338, port: 8546 }) },
  switchEthereumChain: { after: shows('chainId', () => '0x53a') },
  'network-modal-close': { before: openPicker },

  submitForm: {
    before: fill(({ chain }) => ({
      toInput: chain.accounts[1],
      amountInput: '0x1',
      gasInput: '0x77359400',
      dataInput: '0x',
    })),
  },
  depositButton: { before: withContract('piggybank', [], ({ write }) => write('deposit', [], ether(2))) },
  sendFailingButton: { before: withContract('failingContract') },
  sendMultisigButton: { before: withContract('multisig') },

  watchAssets: {
    before: withContract('hst', [10n, 'TST', 4, 'TST'], ({ write }, account) => write('approve', [account, 15_000n])),
  },
  eip747WatchButton: {
    before: fill(({ chain }) => ({
      eip747ContractAddress: chain.addresses.dai,
      eip747Symbol: 'DAI',
      eip747Decimals: '18',
    })),
    after: shows('eip747Status', () => 'added successfully'),
  },
  transferFromTokens: {
    before: fill(({ account }) => ({ transferFromSenderInput: account, transferFromRecipientInput: spender })),
  },
  getAllowance: {
    before: fill(({ account }) => ({ allowanceOwner: account, allowanceSpender: spender })),
    after: shows('allowanceAmountResult', () => '8.0000'),
  },
  mintButton: { before: withContract('nfts', [], ({ write }) => write('mintNFTs', [2n])) },
  // The first of the three was added by the button before, and so is answered without a prompt.
  watchNFTsButton: { outcomes: Array(3).fill('works'), prompts: 2 },
  sign721Permit: { warning: 'Effects unknown' },
  sign721PermitVerify: { after: ({ page }) => expect(page.locator('#sign721PermitVerifyResult')).toBeEmpty() },
  batchMintButton: {
    before: inOrder(
      withContract('erc1155', [], ({ write }, account) => write('mintBatch', [account, [1n, 2n], [5n, 5n], '0x'])),
      fill(() => ({ batchMintTokenIds: '3', batchMintIdAmounts: '1' })),
    ),
  },
  batchTransferFromButton: {
    before: fill(() => ({ batchTransferTokenIds: '1, 2', batchTransferTokenAmounts: '1, 4' })),
  },

  eip5792GetCapabilitiesButton: { after: shows('eip5792GetCapabilitiesResult', () => '"status": "unsupported"') },
  eip5792GetCallsStatusButton: {
    before: sendBatch,
    after: shows('eip5792GetCallsStatusResult', () => '"atomic": false'),
  },

  personalSignVerify: {
    after: inOrder(...['SigUtil', 'ECRecover'].map((by) => showsAccount(`personalSignVerify${by}Result`).after)),
  },
  siweMalformed: { warning: 'does not follow the standard' },
  signPermitSingle: { warning: 'nothing explains' },
  signExtraDataNotTyped: { warning: 'Dropped, and not signed' },
  signTypedDataV3Verify: showsAccount('signTypedDataV3VerifyResult'),
  signTypedDataV4Verify: showsAccount('signTypedDataV4VerifyResult'),
  signPermitVerify: showsAccount('signPermitVerifyResult'),

  maliciousERC20TransferButton: { before: placeMainnetTokens },
  maliciousTradeOrder: { warning: 'Effects unknown' },
  sendEIP1559Queue: tenInTurn,
  signTypedDataV4Queue: { outcomes: Array(10).fill('refused: EXPIRED') },
  sendEIP1559Batch: tenAtOnce,
}
