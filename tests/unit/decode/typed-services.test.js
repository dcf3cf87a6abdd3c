import { zeroAddress, zeroHash } from 'viem'
import { describe, expect, test } from 'vitest'
import {
  never,
  onHyperliquid,
  onSnapshot,
  snapshotVote,
  tradingAction,
  typedData,
} from '../../support/typed-messages.js'
import { account, bob, cautioned, refusal, router, shown, usdc } from './support.js'
import { partiesOf, read } from './typed-support.js'

const key = `0x${'4b'.repeat(32)}`

describe('Snapshot', () => {
  test.each([
    ['uint32', 2, 'Option 2 of the proposal'],
    ['uint32[]', [3, 1], 'Options 3, 1 of the proposal'],
    ['string', '{"1":2}', '{"1":2}'],
  ])('a vote with a %s choice is read, with either kind of proposal id', async (type, choice, words) => {
    for (const proposal of ['string', 'bytes32']) {
      const reading = await read(snapshotVote(account.toLowerCase(), { choice }, { proposal, choice: type }))
      expect(reading).toMatchObject({ intent: 'Vote on Snapshot', described: true, effects: 'known', cautions: [] })
      expect(shown(reading.summary)).toEqual({
        Space: 'gardeners.eth',
        Proposal: `0x${'5c1e'.repeat(16)}`,
        'Your choice': words,
      })
    }
  })

  test('a proposal shows its choices, its times and its plugins', async () => {
    const Proposal =
      'string from,string space,uint64 timestamp,string type,string title,string body,string discussion,string[] choices,string[] labels,uint64 start,uint64 end,uint64 snapshot,string plugins,string privacy,string app'
    const texts = { type: 'basic', title: 'Plant oaks', body: '', discussion: '', privacy: '', app: '' }
    const rest = { choices: ['Yes', 'No'], labels: [], start: 10, end: 20, snapshot: 1, plugins: '{"oSnap":1}' }
    const { summary } = await read(onSnapshot({ Proposal }, { from: account, space: 'a.eth', ...texts, ...rest }))
    expect(shown(summary)).toEqual({
      ...{ Space: 'a.eth', Title: 'Plant oaks', Choices: '1. Yes\n2. No' },
      ...{ 'Voting starts': 10n, 'Voting ends': 20n, Plugins: '{"oSnap":1}' },
    })
  })

  test.each([
    ['Follow', 'address from,string network,string space,uint64 timestamp', 'Follow a space'],
    ['Unfollow', 'address from,string space', 'Unfollow a space'],
    ['Subscribe', 'address from,string space,uint64 timestamp', 'Subscribe'],
    ['CancelProposal', 'address from,string space,uint64 timestamp,bytes32 proposal', 'Delete a proposal'],
    ['FlagProposal', 'string from,string space,string proposal,uint64 timestamp', 'Flag a proposal'],
  ])('%s(%s) is read', async (name, members, intent) => {
    const message = { from: account, network: 's', space: 'a.eth', proposal: key }
    expect((await read(onSnapshot({ [name]: members }, message))).intent).toContain(intent)
  })

  test("an alias is a power, and so are a space's settings", async () => {
    const alias = await read(
      onSnapshot({ Alias: 'address from,address alias,uint64 timestamp' }, { from: account, alias: bob }),
    )
    expect([partiesOf(alias), alias.cautions]).toEqual([
      [['agency', bob]],
      [cautioned('vote and propose in your name')],
    ])
    const Space = 'address from,string space,uint64 timestamp,string settings'
    expect((await read(onSnapshot({ Space }, { from: account, space: 'a.eth', settings: '{}' }))).unjudged).toBe(
      'party',
    )
  })

  test('deleting a space is a danger', async () => {
    const data = onSnapshot(
      { DeleteSpace: 'address from,string space,uint64 timestamp' },
      { from: account, space: 'a.eth' },
    )
    expect((await read(data)).cautions).toEqual([cautioned('deletes the space', 'danger')])
  })

  test("a vote in another's name says so", async () => {
    expect((await read(snapshotVote(bob))).cautions).toEqual([cautioned(`in the name of "${bob}"`)])
  })

  test('its name lends nothing to a contract, or to a type with another member', async () => {
    expect((await read(snapshotVote(account, {}, { domain: { chainId: 1 } }))).described).toBe(true)
    for (const domain of [{ verifyingContract: router }, { version: '1' }, { salt: zeroHash }]) {
      expect((await read(snapshotVote(account, {}, { domain }))).described).toBe(false)
    }
    const longer = snapshotVote(account, { spender: bob })
    longer.types.Vote.push({ name: 'spender', type: 'address' })
    expect((await read(longer)).described).toBe(false)
  })
})

describe('Hyperliquid', () => {
  const payment = (name, destination, amount = '12.5') =>
    read(onHyperliquid(name, 'string destination,string amount,uint64 time', { destination, amount, time: 1 }))

  test.each(['UsdSend', 'Withdraw'])('%s has its recipient as a party, and no contract', async (name) => {
    const reading = await payment(name, bob.toLowerCase())
    expect(reading).toMatchObject({ source: 'Built-in Hyperliquid decoder', target: undefined, unjudged: 'spending' })
    expect([partiesOf(reading), shown(reading.summary)]).toEqual([[['recipient', bob]], { Amount: '12.5 USDC' }])
    await expect(payment(name, 'bob.eth')).rejects.toMatchObject(refusal('not an address'))
    await expect(payment(name, bob, '1e9')).rejects.toMatchObject(refusal('not a number'))
  })

  test.each([
    ['ApproveAgent', 'address agentAddress,string agentName', { agentAddress: bob, agentName: '' }, 'agency'],
    ['LinkStakingUser', 'address user,bool isFinalize', { user: bob, isFinalize: false }, 'ownership'],
    [
      'ConvertToMultiSigUser',
      'string signers',
      { signers: `{"authorizedUsers":["${bob}"],"threshold":1}` },
      'ownership',
    ],
  ])('%s is a power over funds', async (name, members, message, power) => {
    const reading = await read(onHyperliquid(name, `${members},uint64 nonce`, { ...message, nonce: 1 }))
    expect([partiesOf(reading), reading.unjudged]).toEqual([[[power, bob]], 'spending'])
    expect(reading.cautions).toEqual([cautioned('Hyperliquid', 'danger')])
  })

  test("a builder's fee above 1% is a danger", async () => {
    const members = 'string maxFeeRate,address builder,uint64 nonce'
    const fee = (maxFeeRate) =>
      read(onHyperliquid('ApproveBuilderFee', members, { maxFeeRate, builder: bob, nonce: 1 }))
    expect((await fee('1%')).cautions).toEqual([])
    expect((await fee('100%')).cautions).toEqual([cautioned('100% of each order', 'danger')])
    await expect(fee('1e2%')).rejects.toMatchObject(refusal('not a percentage'))
  })

  test('staking counts in HYPE', async () => {
    const { summary } = await read(onHyperliquid('CDeposit', 'uint64 wei,uint64 nonce', { wei: 150_000_000, nonce: 1 }))
    expect(shown(summary)).toEqual({ Amount: '1.5 HYPE' })
  })

  test('a trading action is refused with no offer of trust, and with the way that works', async () => {
    await expect(read(tradingAction, { origin: 'https://app.example' })).rejects.toMatchObject({
      ...refusal('Approve an agent'),
      unread: undefined,
    })
  })
})

describe('Farcaster', () => {
  const at = (name, verifyingContract) => ({ name: `Farcaster ${name}`, version: '1', chainId: 10, verifyingContract })
  const expiring = { nonce: 0, deadline: never }

  test('a transfer gives the account away, unless the signer is its new owner', async () => {
    const domain = at('IdRegistry', '0x00000000Fc6c5F01Fc30151999387Bb99A9f489b')
    const structs = { Transfer: 'uint256 fid,address to,uint256 nonce,uint256 deadline' }
    const transfer = (to) => read(typedData(domain, structs, { fid: 3, to, ...expiring }))
    const away = await transfer(bob)
    expect([partiesOf(away), away.cautions]).toEqual([[['ownership', bob]], [cautioned('hands over', 'danger')]])
    expect(await transfer(account)).toMatchObject({ intent: 'Accept a Farcaster account', cautions: [] })
  })

  test('an added key is a power that no address book can vouch for', async () => {
    const Add =
      'address owner,uint32 keyType,bytes key,uint8 metadataType,bytes metadata,uint256 nonce,uint256 deadline'
    const message = { owner: account, keyType: 1, key, metadataType: 1, metadata: '0x01', ...expiring }
    const reading = await read(
      typedData(at('KeyGateway', '0x00000000fC56947c7E7183f8Ca4B62398CaAdf0B'), { Add }, message),
    )
    expect(reading).toMatchObject({
      unjudged: 'party',
      deadline: BigInt(never),
      cautions: [cautioned('holds this key')],
    })
  })

  test('a key request is read by its descriptor', async () => {
    const domain = at('SignedKeyRequestValidator', '0x00000000FC700472606ED4fA22623Acf62c60553')
    const structs = { SignedKeyRequest: 'uint256 requestFid,bytes key,uint256 deadline' }
    const reading = await read(typedData(domain, structs, { requestFid: 3, key, deadline: never }))
    expect(reading).toMatchObject({ intent: 'Request a Farcaster key', deadline: BigInt(never), unexplained: [] })
  })
})

describe('governance', () => {
  const on = (verifyingContract) => ({ name: 'Gardeners', version: '1', chainId: 1, verifyingContract })
  const Ballot = 'uint256 proposalId,uint8 support,address voter,uint256 nonce'
  const ballot = { proposalId: 12, support: 1, voter: account, nonce: 0 }

  test('a ballot is read on any governor, but not without one or with parameters', async () => {
    const { summary } = await read(typedData(on(router), { Ballot }, ballot))
    expect(shown(summary)).toEqual({ 'Your vote': 'For (1, as governors usually count)', Proposal: '12' })
    expect((await read(typedData(on(zeroAddress), { Ballot }, ballot))).described).toBe(false)
    const ExtendedBallot = `${Ballot},string reason,bytes params`
    const extended = (params) => read(typedData(on(router), { ExtendedBallot }, { ...ballot, reason: 'Oaks', params }))
    expect(shown((await extended('0x')).summary).Reason).toBe('Oaks')
    await expect(extended('0x01')).rejects.toMatchObject(refusal('"params"'))
  })

  test('a delegation is a power, and is described only on a token', async () => {
    const structs = { Delegation: 'address delegatee,uint256 nonce,uint256 expiry' }
    const delegate = (contract) => read(typedData(on(contract), structs, { delegatee: bob, nonce: 0, expiry: never }))
    const reading = await delegate(usdc)
    expect([reading.described, reading.deadline, partiesOf(reading)]).toEqual([true, BigInt(never), [['votes', bob]]])
    expect((await delegate(router)).described).toBe(false)
  })
})

test('a Lens manager who is added is a power, and one who is removed is not', async () => {
  const domain = {
    name: 'Lens Protocol Profiles',
    version: '2',
    chainId: 137,
    verifyingContract: '0xDb46d1Dc155634FbC732f92E853b10B288AD5a1d',
  }
  const ChangeDelegatedExecutorsConfig =
    'uint256 delegatorProfileId,address[] delegatedExecutors,bool[] approvals,uint64 configNumber,bool switchToGivenConfig,uint256 nonce,uint256 deadline'
  const managers = { delegatedExecutors: [bob, router], approvals: [true, false] }
  const rest = { delegatorProfileId: 4, configNumber: 0, switchToGivenConfig: false, nonce: 0, deadline: never }
  const reading = await read(typedData(domain, { ChangeDelegatedExecutorsConfig }, { ...managers, ...rest }))
  expect([partiesOf(reading), shown(reading.summary).Removed]).toEqual([[['agency', bob]], router])
})

test("a Rarible creator's lazy mint shows each share", async () => {
  const domain = {
    name: 'Mint721',
    version: '1',
    chainId: 1,
    verifyingContract: '0xc9154424B823b10579895cCBE442d41b9Abd96Ed',
  }
  const structs = {
    Mint721: 'uint256 tokenId,string tokenURI,Part[] creators,Part[] royalties',
    Part: 'address account,uint96 value',
  }
  const parts = { creators: [{ account, value: 10_000 }], royalties: [{ account: bob, value: 750 }] }
  const reading = await read(typedData(domain, structs, { tokenId: 1, tokenURI: 'ipfs://oak', ...parts }))
  expect(Object.values(shown(reading.summary))).toEqual(['1', 'ipfs://oak', account, '100%', bob, '7.5%'])
})

describe('what conceals its action', () => {
  const origin = 'https://app.example'
  const concealing = [
    ['hash', 'bytes32 payload', { payload: key }],
    [
      'hash',
      'address owner,bytes32 id,uint256 nonce,uint256 deadline',
      { owner: account, id: key, nonce: 1, deadline: never },
    ],
    ['hash', 'string note,bytes32 txHash', { note: 'Sign in', txHash: key }],
    ['hash', 'uint256 hash', { hash: key }],
    ['hash', 'string actionHash', { actionHash: key }],
    ['hash', 'bytes32 orderHash,uint8 v', { orderHash: key, v: 1 }],
    ['hash', 'address owner,bytes salt', { owner: account, salt: `${key}4b` }],
    ['call', 'address to,bytes nonce', { to: router, nonce: `0x12345678${key.slice(2)}` }],
    ['call', 'address to,string data', { to: router, data: `0x12345678${key.slice(2)}` }],
    ['call', 'address sender,uint256 gas,bytes callData', { sender: account, gas: 1, callData: '0x12345678' }],
    ['call', 'address to,uint256 value,bytes data', { to: router, value: 0, data: '0x12345678' }],
  ]
  const request = (verifyingContract, members, message) =>
    typedData(
      { name: 'App', chainId: 1, ...(verifyingContract && { verifyingContract }) },
      { Request: members },
      message,
    )
  const trusting = (members, site) => [{ kind: 'type', encodedType: `Request(${members})`, site }]

  test.each(concealing)('a %s in (%s) cannot be trusted without a contract', async (_, members, message) => {
    for (const contract of [undefined, zeroAddress]) {
      await expect(
        read(request(contract, members, message), { origin, imported: trusting(members) }),
      ).rejects.toMatchObject({
        ...refusal('cannot be trusted'),
        unread: undefined,
      })
    }
  })

  test.each(concealing)(
    'a %s in (%s) that is trusted for its contract is a danger',
    async (conceals, members, message) => {
      const data = request(router, members, message)
      await expect(read(data, { origin })).rejects.toMatchObject({ unread: { contract: router, conceals } })
      const { cautions } = await read(data, { origin, imported: trusting(members) })
      expect(cautions).toEqual([cautioned('anything that this contract allows', 'danger')])
    },
  )

  test('a salt with nothing beside it is a hash', async () => {
    await expect(read(request(undefined, 'bytes32 salt', { salt: key }))).rejects.toMatchObject(refusal('only a hash'))
  })

  test.each([
    'bytes32 nonce',
    'address wallet,bytes32 nonce',
    'address wallet,string challenge',
    'string statement,string hash,bytes32 salt',
  ])('Login(%s) conceals nothing', async (Login) => {
    const message = { wallet: account, statement: 'Sign in', nonce: key, salt: key, challenge: key, hash: key }
    expect(await read(typedData({ name: 'App' }, { Login }, message))).toMatchObject({ described: false })
  })

  test("a trusted type's bytes are shown first, and an address in a string is a party", async () => {
    const members = 'string recipient,bytes32 picture'
    for (const recipient of [bob.toLowerCase(), ` eip155:1:${bob}`, bob.slice(2), `1 subaccount:${bob}`]) {
      const data = (picture) => request(router, members, { recipient, picture })
      expect(partiesOf(await read(data(zeroHash)))).toEqual([['unknown', bob]])
      const trusted = await read(data(key), { imported: trusting(members) })
      expect([partiesOf(trusted), shown(trusted.summary).picture]).toEqual([[['recipient', bob]], key])
    }
  })

  test("a site's trust, gained with empty bytes, does not extend to a hash", async () => {
    const { unread } = await read(request(undefined, 'bytes32 payload', { payload: zeroHash }), { origin })
    const imported = trusting('bytes32 payload', unread.site)
    const signed = read(request(undefined, 'bytes32 payload', { payload: key }), { origin, imported })
    await expect(signed).rejects.toMatchObject(refusal('only a hash'))
  })

  test('trust that version 0.3.0 stored for the zero address still holds for other types', async () => {
    const members = 'string text,bytes32 picture'
    const data = request(zeroAddress, members, { text: 'Hello', picture: key })
    expect(await read(data, { origin, imported: trusting(members) })).toMatchObject({
      described: true,
      effects: 'unknown',
    })
  })
})
