import { writeFileSync } from 'node:fs'
import { concat, keccak256, maxUint256 } from 'viem'
import { ether, expect, test, usdc } from '../support/index.js'
import { execTransaction, multiSend, safeTypedData, seaportOrder } from '../support/protocol-calls.js'
import { installSafe, sending, shown, treeOf } from '../support/protocols.js'
import { checkScreen } from '../support/screens.js'

test.setTimeout(120_000)

test('a deposit in a vault is mined, and a loan reads as owed', async ({ wallet, dapp, chain }) => {
  const { mine, name } = sending({ wallet, dapp, chain })
  const [account] = chain.accounts
  const vault = await chain.deploy('Vault', [chain.addresses.usdc])
  await name(vault.address, 'USDC vault')
  await chain.send(chain.approve({ spender: vault.address }))
  const call = ({ address, abi }, functionName, ...args) => chain.call(address, abi, functionName, args).data

  const card = await mine(vault.address, call(vault, 'deposit', usdc(1000), account), {
    look: (page) => checkScreen(page, 'vault'),
  })
  expect(card).toMatchObject({ title: 'Deposit in a vault', warnings: [] })
  expect(shown(card, 'Send')).toBe('1,000 USDC enforced by the contract')
  expect(shown(card, 'Receive about')).toBe('1,000 vUSDC not guaranteed')
  expect(shown(card, 'Not signed below')).toBe('995 vUSDC checked here, and not on the chain')
  expect(await chain.balanceOf(vault.address)).toBe(usdc(1000))

  const lender = await chain.deploy('Lender', [chain.addresses.usdc])
  await chain.send(chain.transfer({ to: lender.address, amount: usdc(500) }))
  const abiFile = test.info().outputPath('Lender.json')
  writeFileSync(abiFile, JSON.stringify(lender.abi))
  await wallet.teach({ abis: [abiFile] })
  const loan = await mine(lender.address, call(lender, 'borrow', usdc(500), account), {
    async look(page) {
      await expect(page.locator('[data-worded] [data-label]')).toHaveText(['onBehalfOf'])
      await checkScreen(page, 'loan')
    },
  })
  expect(shown(loan, 'You owe')).toContain('500 debtUSDC')
  expect(loan.rows.filter(({ label, value }) => label.startsWith('Receive') && value.includes('debt'))).toEqual([])
})

test('a 2-of-3 Safe runs a batch, with Countersign as one of its signers', async ({ wallet, dapp, chain }) => {
  const { mine, name, request } = sending({ wallet, dapp, chain })
  const [account, second, third, payee] = chain.accounts
  const { usdc: usd, router } = chain.addresses
  const safe = await installSafe(chain, [account, second, third], 2n)
  await name(safe.address, 'Team Safe')
  const batch = multiSend(
    chain.transfer({ to: payee, amount: usdc(250) }),
    { to: payee, value: ether(1) },
    chain.approve({ amount: maxUint256 }),
  )
  const transaction = { to: safe.multiSend, operation: 1, data: batch }
  const typedData = safeTypedData(chain.id, safe.address, transaction)
  const tree = ['Batch of 3 calls delegatecall', 'Send', 'Send', 'Allow spending']
  const warnings = [expect.stringContaining('This is a delegatecall'), expect.stringContaining('take all the USDC')]

  const signing = dapp.request('eth_signTypedData_v4', [account, typedData])
  const review = await wallet.nextReview()
  const { card } = review
  expect(card).toMatchObject({ title: 'Sign a Safe transaction', warnings })
  expect(await treeOf(review.page)).toEqual(tree)
  const hash = await safe.read('getTransactionHash', Object.values(typedData.message))
  expect(shown(card, 'Safe transaction hash')).toBe(hash)
  expect(shown(card, 'Domain hash')).toBe(await safe.read('domainSeparator'))
  // The contract has no getter for the message hash, but only one fits between the other two.
  expect(keccak256(concat(['0x1901', shown(card, 'Domain hash'), shown(card, 'Message hash')]))).toBe(hash)
  await checkScreen(review.page, 'safe-signature')
  await review.approve()

  const signed = [
    [account, await signing],
    [second, await chain.rpc('eth_signTypedData_v4', [second, typedData])],
  ]
  const signatures = concat(
    signed.sort(([a], [b]) => (BigInt(a) < BigInt(b) ? -1 : 1)).map(([, signature]) => signature),
  )
  const data = execTransaction(transaction, signatures)

  await test.step("the Safe's unlimited approval counts in the policy", async () => {
    await wallet.setPolicy({ version: 1, sites: { allow_unlimited_grants: false } })
    await expect(request(safe.address, data)).rejects.toMatchObject({ data: { rule: 'allow_unlimited_grants' } })
    await wallet.setPolicy({ version: 1 })
  })

  const executed = await mine(safe.address, data, {
    async look(page) {
      expect(await treeOf(page)).toEqual(tree)
      await checkScreen(page, 'safe-batch')
    },
  })
  expect(executed).toMatchObject({ title: 'Execute a Safe transaction', warnings })
  expect(await safe.read('nonce')).toBe(1n)
  expect(await chain.balanceOf(usd, payee)).toBe(usdc(250))
  expect(await chain.allowance(usd, router, safe.address)).toBe(maxUint256)

  await test.step('one unreadable call makes the whole batch opaque', async () => {
    const unreadable = { ...transaction, data: multiSend(chain.transfer(), { to: router, data: '0xdeadbeef' }) }
    const refused = dapp.request('eth_signTypedData_v4', [
      account,
      safeTypedData(chain.id, safe.address, unreadable, 1),
    ])
    await expect(refused).rejects.toMatchObject({ data: { reason: 'OPAQUE_PAYLOAD' } })
  })
})

test('a Seaport order says what is given, what comes back and who else is paid', async ({ wallet, dapp, chain }) => {
  const [account, market] = chain.accounts
  const { usdc: usd, dai } = chain.addresses
  const order = seaportOrder(
    chain.id,
    account,
    [[1, dai, 0, ether(100)]],
    [
      [1, usd, 0, usdc(99), account],
      [1, usd, 0, usdc(1), market],
    ],
  )
  const signing = dapp.request('eth_signTypedData_v4', [account, order])
  const review = await wallet.nextReview()
  expect(review.card.warnings).toEqual([])
  expect(['Send', 'Receive', 'Recipient gets'].map((label) => shown(review.card, label))).toEqual([
    '100 DAI',
    '99 USDC',
    '1 USDC',
  ])
  await checkScreen(review.page, 'seaport')
  await review.reject()
  await expect(signing).rejects.toMatchObject({ code: 4001 })
})
