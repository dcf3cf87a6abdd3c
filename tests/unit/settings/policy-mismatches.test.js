import { expect, test } from 'vitest'
import { newWallet } from '../keys/support.js'

const unlisted = '0x70997970C51812dc3A010C7d01b50e0d17dc79C8'
const usdc = '0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48'
const on = (token, chain_id = 1) => ({ chain_id, asset: `erc20:${token.toLowerCase()}` })
const limits = [on(unlisted), on(usdc)].map((place) => ({ ...place, per_day: '5' }))

const saidOf = async (wallet, rules) =>
  (await wallet.send('policy.mismatches', { policy: { version: 1, ...rules } })).map(
    ({ audience, text }) => `${audience}: ${text}`,
  )

test('an amount for a token that the policy will not let be called is pointed out, until the token is in the book', async () => {
  const wallet = await newWallet()
  const refused = (audience) => [
    expect.stringContaining(`${audience}: Every transfer of the token ${unlisted} on Ethereum`),
  ]
  expect(await saidOf(wallet, { sites: { limits } })).toEqual([])
  expect(await saidOf(wallet, { agents: { limits } })).toEqual(refused('agents'))
  expect(await saidOf(wallet, { sites: { limits }, requesters: { owner: { known_addresses_only: true } } })).toEqual(
    refused('owner'),
  )
  expect(await saidOf(wallet, { agents: { require_passkey: { above: [{ ...on(unlisted), amount: '1' }] } } })).toEqual(
    refused('agents'),
  )
  await wallet.send('book.addTyped', { chain_id: 1, address: unlisted, name: 'Points' })
  expect(await saidOf(wallet, { agents: { limits } })).toEqual([])
})

test('an exception that matches nobody is pointed out, with the requester that was probably meant', async () => {
  const wallet = await newWallet()
  await wallet.send('sites.connect', { origin: 'https://www.app.example' })
  await wallet.put('agents', { version: 1, name: 'Payer', accounts: [], chainIds: [] })
  const requesters = {
    'https://app.example': {},
    'https://www.app.example': {},
    'agent:payer': {},
    'agent:Payer': {},
    owner: {},
  }
  expect(await saidOf(wallet, { requesters })).toEqual([
    expect.stringMatching(
      /^https:\/\/app.example: No connected site .* applies to nobody yet. https:\/\/www.app.example is a different/,
    ),
    expect.stringMatching(/^agent:payer: No paired agent .* The agent Payer is a different/),
  ])
  const { warnings } = await wallet.send('policy.preview', { policy: { version: 1, requesters } })
  expect(warnings).toEqual([
    expect.stringContaining('No connected site'),
    expect.stringContaining('Agent payer: No paired'),
  ])
})

test('so are an amount on a chain that the wallet lacks, and a limit above its own daily one', async () => {
  const wallet = await newWallet()
  const sites = { max_fee: [{ chain_id: 99, amount: '1' }], limits: [{ ...on(usdc), per_action: '9', per_day: '5' }] }
  expect(await saidOf(wallet, { sites })).toEqual([
    expect.stringContaining('Chain 99 is not one of your chains'),
    expect.stringContaining('more at once than in a day'),
  ])
})
