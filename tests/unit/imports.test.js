import { readdirSync, readFileSync } from 'node:fs'
import { posix } from 'node:path'
import { expect, test } from 'vitest'

// The import rules of docs/architecture.md.

const sources = new Map(
  ['lib', 'components', 'entrypoints']
    .flatMap((root) => readdirSync(root, { recursive: true }).map((name) => `${root}/${name.replaceAll('\\', '/')}`))
    .filter((file) => /\.tsx?$/.test(file))
    .map((file) => [file, readFileSync(file, 'utf8')]),
)

const imports = [...sources].flatMap(([from, text]) =>
  [...text.matchAll(/^(?:import|export)( type)?(?:[^'=]*from)? '([^']+)'|\bimport\('([^']+)'/gm)].map((match) => {
    const path = match[2] ?? match[3]
    return { from, to: path.startsWith('.') ? posix.join(from, '..', path) : path, isType: Boolean(match[1]) }
  }),
)

const breaking = (isBroken) => imports.filter(isBroken).map(({ from, to }) => `${from} imports ${to}`)
/** A type is no code, so importing one reaches nothing. */
const importersOf = (target) =>
  [...new Set(imports.filter(({ to, isType }) => !isType && target.test(to)).map(({ from }) => from))].sort()

const layers =
  `core/action core/decode core/policy core/card chain/rpc chain/simulate chain/bind chain/guard chain/doctor platform storage keys
  delivery signing inbox portfolio api/requester api/bridge api/owner inpage sdk cli testing`.split(/\s+/)
const depthOf = (file) => layers.findIndex((layer) => file.startsWith(`lib/${layer}/`))

test('a layer imports only from those above it', () => {
  expect([...sources.keys()].filter((file) => file.startsWith('lib/') && depthOf(file) < 0)).toEqual([])
  const isDownward = ({ from, to }) => depthOf(to) > depthOf(from) || /^(components|entrypoints)\//.test(to)
  expect(breaking((each) => each.from.startsWith('lib/') && isDownward(each))).toEqual([])
  expect(breaking(({ from, to }) => from.startsWith('lib/inpage/') && !to.startsWith('lib/inpage/'))).toEqual([])
  expect(breaking(({ from, to }) => from.startsWith('lib/sdk/') && /^lib\/(?!core|chain|sdk)/.test(to))).toEqual([])
})

test('nothing that decides, signs or sends reaches the portfolio, by any chain of imports', () => {
  const reachedFrom = (pattern) => {
    const reached = new Set([...sources.keys()].filter((file) => pattern.test(file)))
    for (const file of reached) for (const { from, to } of imports) if (from === file) reached.add(to)
    return [...reached]
  }
  for (const folder of ['core', 'chain', 'keys', 'delivery', 'signing', 'inbox']) {
    const reached = reachedFrom(new RegExp(`^lib/${folder}/`))
    expect(reached.length, folder).toBeGreaterThan(0)
    expect(
      reached.filter((file) => /^lib\/(portfolio\/|storage\/portfolio-cache)/.test(file)),
      folder,
    ).toEqual([])
    // Nor do they read the portfolio's data without its code.
    expect(
      reached.filter((file) => /feeds\.json|countersign-portfolio/.test(sources.get(file))),
      folder,
    ).toEqual([])
  }
  // The walk does find the portfolio where it is imported, here through two other files.
  expect(reachedFrom(/^lib\/api\/owner\/serve/)).toContain('lib/portfolio/prices/feeds.ts')
})

test('only the pipeline can consume an approval or reach a signer', () => {
  expect(importersOf(/keys\/signer\.ts/)).toEqual(['lib/signing/pipeline.ts'])
  expect(importersOf(/keys\/approval\.ts/)).toEqual(['lib/signing/pipeline.ts'])
})

test("a secret leaves keys/ only through the owner's key management", () => {
  const outsiders = (target) => importersOf(target).filter((file) => !/^lib\/(keys|testing)\//.test(file))
  expect(outsiders(/keys\/(cipher|secrets|keystore)\.ts|^@scure\//)).toEqual([])
  // Pairing derives a QR signer's addresses from its extended public key.
  expect(outsiders(/^viem\/accounts/)).toEqual(['components/devices/qr/accounts.ts'])
  const managers = outsiders(/keys\/(accounts|vault|backup|backup-file|secret-input)\.ts/)
  expect(managers.filter((file) => !file.startsWith('lib/api/owner/messages/'))).toEqual([])
})

test('no page, content script or command has the keys or the database in its code', () => {
  const reached = new Set(
    [...sources.keys()].filter((file) => /^(entrypoints\/(?!background)|lib\/(cli|testing))/.test(file)),
  )
  for (const file of reached) for (const { from, to, isType } of imports) if (from === file && !isType) reached.add(to)
  expect(reached).toContain('lib/api/owner/client.ts')
  expect([...reached].filter((file) => /^lib\/(keys\/|storage\/database)/.test(file))).toEqual([])
})

test("a device's libraries are imported only by its own folder, which is loaded on demand", () => {
  const isInside = (file) => /^components\/devices\/(ledger|qr)\//.test(file)
  const libraries = importersOf(/^(@ledgerhq\/|@gandlaf21\/|rxjs|jsqr|cborg)/)
  expect(libraries).not.toEqual([])
  expect(libraries.filter((file) => !isInside(file))).toEqual([])
  const entries = importersOf(/^components\/devices\/(ledger|qr)\//).filter((file) => !isInside(file))
  expect(entries).toEqual(['components/devices/lazy.ts', 'entrypoints/ledger/main.tsx'])
  expect(sources.get(entries[0])).not.toMatch(/^import .*'\.\//m)
})

test('in lib, only platform/ calls the browser', () => {
  expect(importersOf(/^wxt\//).filter((file) => /^lib\/(?!platform\/)/.test(file))).toEqual([])
})

test("the worker's mutable state has these owners and no others", () => {
  const isState = /^(export )?(let |const \w+(: [^=]+)? = new (LRUCache|(Weak)?(Map|Set)(<.*>)?\(\)))/m
  const owners = [...sources].filter(([file, text]) => /^lib\/(?!cli\/)/.test(file) && isState.test(text))
  expect(owners.map(([file]) => file.slice('lib/'.length, -'.ts'.length)).sort()).toEqual(
    `api/bridge/memory api/owner/passkey-gate chain/rpc/budget chain/rpc/health chain/simulate/evm/cache
    chain/simulate/evm/code-cache chain/simulate/token-facts delivery/memory platform/alarms
    platform/changes platform/clock platform/files platform/session platform/windows portfolio/history/look portfolio/prices/latest signing/look-ups/answers
    signing/memory storage/database storage/settings/policy-assets`.split(/\s+/),
  )
})
