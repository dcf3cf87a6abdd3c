import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { decodersIn } from '../../../lib/core/decode/imported/files.ts'
import { importDecoders } from '../../../lib/testing/operations.ts'
import { newProfile, newWallet, password } from '../keys/support.js'

const [vault, pool] = ['0x70997970C51812dc3A010C7d01b50e0d17dc79C8', '0x3C44CdDdB6a900fa2b585dd299e03d12FA4293BC']

function descriptor(address, intent, ...functions) {
  const formats = functions.map((name) => [
    `${name}(uint256 amount)`,
    { intent, fields: [{ path: 'amount', label: 'Amount', format: 'raw' }] },
  ])
  const context = { contract: { deployments: [{ chainId: 1, address }] } }
  return JSON.stringify({ context, metadata: { owner: 'Test' }, display: { formats: Object.fromEntries(formats) } })
}

const intentsIn = async (wallet) =>
  Object.values((await wallet.dump()).lessons)
    .map(({ lesson }) => Object.values(lesson.descriptor.display.formats)[0].intent)
    .sort()

const teach = (wallet, ...texts) =>
  wallet.send('decoders.add', {
    decoders: decodersIn(texts.map((text) => ({ path: 'calldata.json', text }))),
    group: '',
  })

test('descriptors that share a file name are all kept, and each is replaced only by its own next version', async () => {
  const wallet = await newWallet()
  await teach(wallet, descriptor(vault, 'Stake', 'stake'), descriptor(pool, 'Join', 'stake'))
  await teach(wallet, descriptor(vault, 'Leave', 'leave'))
  expect(await intentsIn(wallet)).toEqual(['Join', 'Leave', 'Stake'])
  await teach(wallet, descriptor(vault, 'Lock up', 'stake', 'restake'))
  expect(await intentsIn(wallet)).toEqual(['Join', 'Leave', 'Lock up'])

  const { file } = await wallet.sendAs(password, 'backup.create')
  const restored = await newProfile()
  await restored.send('backup.restore', { file, password })
  expect(await intentsIn(restored)).toEqual(['Join', 'Leave', 'Lock up'])
})

test.each(['files', 'folders'])(
  'the fixture reads both of two %s in one call, even for one contract',
  async (given) => {
    const root = mkdtempSync(join(tmpdir(), 'countersign-'))
    onTestFinished(() => rmSync(root, { recursive: true }))
    const texts = {
      one: descriptor(vault, 'First', 'stake', 'claim'),
      two: descriptor(vault, 'Second', 'claim', 'leave'),
    }
    const descriptors = Object.entries(texts).map(([folder, text]) => {
      mkdirSync(join(root, folder))
      writeFileSync(join(root, folder, 'calldata.json'), text)
      return join(root, folder, given === 'files' ? 'calldata.json' : '')
    })
    const wallet = await newWallet()
    for (let round = 0; round < 2; round++) await importDecoders(wallet.send, { descriptors }, password)
    expect(await intentsIn(wallet)).toEqual(['First', 'Second'])
  },
)
