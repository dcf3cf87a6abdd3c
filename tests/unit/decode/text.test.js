import { describe, expect, test } from 'vitest'
import { readMessage } from '../../../lib/core/decode/message.ts'
import { parsePersonalMessage, payloadChainId } from '../../../lib/core/decode/payload.ts'
import { account, bob, cautioned, context, refusal, shown } from './support.js'

const site = 'https://app.example'
const read = (text, origin = site, now = 0) =>
  readMessage(parsePersonalMessage(text), { account, origin, now }, context)
const mismatch = (cause) => refusal(cause, 'DOMAIN_MISMATCH')

const signIn = (domain = 'app.example', tail = '') => `${domain} wants you to sign in with your Ethereum account:
${account}

Welcome back.

URI: https://app.example/login
Version: 1
Chain ID: 10
Nonce: a1b2c3d4
Issued At: 2030-01-01T00:00:00Z${tail}`

describe('a plain message', () => {
  test.each(['This sentence has 32 characters.', '\ufeffpay \u202eevil', `a${'\n'.repeat(60)}b`, ''])(
    '%j is shown as it is signed',
    async (text) => {
      const summary = [{ label: 'Message', value: { type: 'foreign', text } }]
      expect(await read(text)).toMatchObject({
        summary,
        fields: summary,
        described: true,
        anyChain: true,
        cautions: [],
      })
    },
  )

  test.each([
    ['0xff00', 'not UTF-8'],
    ['0xc080', 'not UTF-8'],
    [`0x${'01'.repeat(32)}`, '32 bytes'],
    ['é'.repeat(16), '32 bytes'],
    ['x Ж7ѣשq^é{Ωk|9ܫ~Ա`zZ3<abb', '32 bytes'],
    ['This sentence has 32 characters\0', '32 bytes'],
  ])('%s is opaque', async (input, cause) => {
    await expect(read(input)).rejects.toMatchObject(refusal(cause))
  })

  test.each([
    'Sign in to MyApp\nNonce: aB3dE9fX',
    'Log in to MyApp\r\n\tNonce: 1234567',
    'Connexion à mon café, merci !!',
    'Connexion a\u0300 mon café, merci !',
    'I’m the owner of this wallet!!',
    'Welcome to the best app ever🚀',
    'Вход в приложение',
    '欢迎登录我们的应用。42',
  ])('%j is 32 bytes of text', async (text) => {
    expect(Buffer.byteLength(text)).toBe(32)
    expect(shown((await read(text)).summary)).toEqual({ Message: text })
  })
})

describe('a sign-in', () => {
  const expiring = signIn('app.example', '\nExpiration Time: 2030-01-01T02:00:00+01:00\nResources:\n- urn:a')

  test('shows its site, statement, resources and expiry', async () => {
    const reading = await read(expiring)
    expect(reading).toMatchObject({ intent: 'Sign in', deadline: 1_893_459_600n, anyChain: false, cautions: [] })
    expect(shown(reading.summary)).toEqual({
      Site: 'app.example',
      Statement: 'Welcome back.',
      Resource: 'urn:a',
      Expires: 1_893_459_600n,
    })
    expect(shown(reading.fields)['Full text']).toBe(expiring)
    expect(payloadChainId(parsePersonalMessage(expiring))).toBe(10n)
  })

  test('says when it has expired, and when its URI is elsewhere', async () => {
    expect((await read(expiring, site, 1_893_459_601)).cautions).toEqual([
      cautioned("The signature's deadline has already passed."),
    ])
    const { cautions } = await read(signIn('b.example'), 'https://b.example')
    expect(cautions).toEqual([cautioned('The message\'s URI is on another host, "app.example".')])
  })

  test('names as its site only what follows an @', async () => {
    expect(shown((await read(signIn('bank.example@app.example'))).summary).Site).toBe('app.example')
  })

  test.each([
    ['APP.example:443', site],
    ['https://app.example', site],
    ['http://app.example', 'http://app.example'],
    ['localhost', 'http://localhost:3000'],
    ['localhost:3000', 'http://localhost:3000'],
    ['http://localhost', 'http://localhost:3000'],
    ['http://localhost:3000', 'http://localhost:3000'],
    ['[::1]:3000', 'http://[::1]:3000'],
  ])('to %s is accepted from %s', async (domain, origin) => {
    expect((await read(signIn(domain), origin)).intent).toBe('Sign in')
  })

  test.each([
    ['bank.example', site],
    ['app.example', 'https://sub.app.example'],
    ['app.example', 'https://app.example:8443'],
    ['app.example', 'http://app.example'],
    ['http://app.example', site],
    ['app.example@bank.example', site],
    ['localhost:3001', 'http://localhost:3000'],
    ['localhost:80', 'http://localhost:3000'],
    ['app.example', 'agent:treasury'],
  ])('to %s is refused from %s, naming both', async (domain, origin) => {
    await expect(read(signIn(domain), origin)).rejects.toMatchObject(
      mismatch(`"${domain}", but the request came from ${origin}`),
    )
  })

  test.each([bob, bob.toLowerCase()])('as %s is refused', async (other) => {
    await expect(read(signIn().replace(account, other))).rejects.toMatchObject(mismatch(`signs in as ${other}`))
  })

  const faults = {
    'a lower-case address': (text) => text.replace(account, account.toLowerCase()),
    'a final line break': (text) => `${text}\n`,
    'a leading line break': (text) => `\n${text}`,
    'CRLF line ends': (text) => text.replaceAll('\n', '\r\n'),
    'a curly apostrophe': (text) => text.replace('Welcome', 'You’re'),
    '30 February': (text) => text.replace('01-01', '02-30'),
    'a bad IPv6 address': (text) => text.replace('app.example/login', '[1::2::3]'),
    'a hidden character in the first line': (text) => text.replace('wants', 'wa\u200bnts'),
    'a trailing slash': (text) => text.replace(' wants', '/ wants'),
    'a scheme and a path': (text) => `https://${text.replace(' wants', '/app/login wants')}`,
    'a greeting': (text) => `Welcome!\n\n${text}`,
    'a greeting on the same line': (text) => `Hello there. ${text}`,
    'a greeting that names the site': (text) => `Welcome to app.example! See https://docs.example/terms.\n${text}`,
    'capitals in the first line': (text) => text.replace('sign in', 'Sign In'),
  }

  test.each(Object.entries(faults))(
    'with %s is plain text with a caution, and only for its own site',
    async (_, spoil) => {
      const cautions = [cautioned('does not follow the standard')]
      expect(await read(spoil(signIn()))).toMatchObject({ intent: 'Sign message', cautions })
      await expect(read(spoil(signIn('bank.example')))).rejects.toMatchObject(mismatch('bank.example'))
    },
  )

  test.each([
    `${signIn()}\n\n${signIn('bank.example')}`,
    `app.example\n${signIn('bank.example')}`,
    `bank.example\n${signIn()}`,
    `Welcome to (bank.example).\n${signIn()}`,
    `https://bank.example/ ${signIn()}`,
    signIn('app.example/bank.example'),
    signIn('app.example/@bank.example'),
    signIn().replace('Welcome back.', 'bank.example wants you to sign in with your Ethereum account:'),
  ])('cannot hide another site behind its own', async (text) => {
    await expect(read(text)).rejects.toMatchObject(mismatch('bank.example'))
  })
})
