import { exec } from 'node:child_process'
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { launchWallet } from 'countersign/testing'
import manifest from '../../package.json' with { type: 'json' }
import { bundle } from '../support/bundle.js'
import { test as base, expect, loopbackOnly, usdc } from '../support/index.js'
import vectors from '../unit/action/review-hash.json' with { type: 'json' }

const checkout = fileURLToPath(new URL('../..', import.meta.url))

// What `npm test`, Playwright and a git hook set would point the child at this checkout.
const inherited = /^(npm_(package|lifecycle|config_local_prefix)|PW_TEST|TEST_(WORKER|PARALLEL)|GIT_(DIR|INDEX|WORK))/
const cleanEnv = Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name)))

async function sh(cwd, line, env) {
  const { stdout } = await promisify(exec)(line, { cwd, env: { ...cleanEnv, FORCE_COLOR: '0', ...env } }).catch(
    (error) => {
      throw new Error(`${error.message}\n${error.stdout}`)
    },
  )
  return stdout.trim()
}

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
  async scratch({}, use) {
    const folder = realpathSync(mkdtempSync(join(tmpdir(), 'countersign-package-')))
    await use(folder)
    rmSync(folder, { recursive: true })
  },

  /** A copy of the working tree: packing or installing may build, and other tests are using this checkout's dist. */
  async source({ scratch }, use) {
    const source = join(scratch, 'source')
    const files = await sh(checkout, 'git ls-files -z --cached --others --exclude-standard')
    for (const file of files.split('\0').filter((file) => file && existsSync(join(checkout, file)))) {
      cpSync(join(checkout, file), join(source, file))
    }
    await use(source)
  },

  /** Installs the package in an empty project, and uses both the command and the fixture there. */
  expectToWorkFrom: ({ scratch, chain, site }, use) =>
    use(async (specifier, { from = chain.accounts[0], profileDir } = {}) => {
      const project = join(scratch, 'project')
      mkdirSync(project)
      const dependencies = { countersign: specifier, '@playwright/test': manifest.devDependencies['@playwright/test'] }
      writeFileSync(join(project, 'package.json'), JSON.stringify({ private: true, dependencies }))
      await sh(project, 'npm install --prefer-offline --no-audit --no-fund')

      const [{ action, review_hash }] = vectors.actions
      writeFileSync(join(project, 'action.json'), JSON.stringify(action))
      expect(await sh(project, 'npx --no countersign hash action.json')).toBe(review_hash)
      writeFileSync(
        join(project, 'hash.mjs'),
        `import { hashAction } from 'countersign/sdk'\nconsole.log(hashAction(${JSON.stringify(action)}))`,
      )
      expect(await sh(project, 'node hash.mjs')).toBe(review_hash)
      expect(await sh(project, 'npx --no countersign path')).toBe(
        join(project, 'node_modules/countersign/dist/extension'),
      )
      expect(await sh(project, `npx --no -- countersign doctor --rpc ${chain.url}`)).toMatch(/^ok +Own EVM/m)

      const payee = chain.accounts[5]
      cpSync(join(checkout, 'tests/support/consumer/transfer.js'), join(project, 'transfer.spec.js'))
      const env = {
        RPC_URL: chain.url,
        SITE_URL: site.url,
        PROFILE_DIR: profileDir,
        TRANSACTION: JSON.stringify({ ...chain.transfer({ to: payee }), from }),
        BROWSER_ARGS: JSON.stringify(loopbackOnly.args),
      }
      const runTest = (title, more) => sh(project, `npx --no playwright test --grep "${title}"`, { ...env, ...more })
      await runTest('approves a transfer')
      await expect.poll(() => chain.balanceOf(chain.addresses.usdc, payee)).toBe(usdc(100))
      return { project, runTest }
    }),
})

test.describe.configure({ timeout: 600_000 })

test('from a git URL, the command runs and the fixture approves a transfer', async ({ source, expectToWorkFrom }) => {
  const git = 'git -c user.name=Test -c user.email=test@example.invalid -c commit.gpgsign=false'
  await sh(source, `${git} init && ${git} add --all && ${git} commit --no-verify --message Copy`)
  await expectToWorkFrom(`git+${pathToFileURL(source)}`)
})

test('from a tarball too, with the profile of a build in another folder', async ({
  scratch,
  source,
  chain,
  expectToWorkFrom,
}) => {
  const profileDir = join(scratch, 'profile')
  const wallet = await launchWallet({
    profileDir,
    launchOptions: loopbackOnly,
    chains: [{ id: chain.id, name: 'Anvil', rpcUrls: [chain.url] }],
  })
  // Only this profile has account 1: a new wallet could not send from it.
  await wallet.switchAccount(1).finally(wallet.close)

  cpSync(join(checkout, 'dist'), join(source, 'dist'), { recursive: true })
  // npm 10 runs `prepare` even when told to ignore scripts, and then needs the build tools.
  symlinkSync(join(checkout, 'node_modules'), join(source, 'node_modules'), 'junction')
  await sh(source, 'npm pack --ignore-scripts')
  const { project, runTest } = await expectToWorkFrom(`file:../source/countersign-${manifest.version}.tgz`, {
    from: chain.accounts[1],
    profileDir,
  })

  await test.step('a wagmi dapp connects, signs and swaps', async () => {
    cpSync(join(checkout, 'tests/support/consumer/wagmi.js'), join(project, 'wagmi.spec.js'))
    writeFileSync(join(project, 'dapp.js'), await bundle('wagmi'))
    await chain.send(chain.approve())
    const { to, data } = await chain.swap()
    await runTest('a wagmi dapp', { WAGMI: 'dapp.js', SWAP: JSON.stringify({ to, data }) })
    expect(await chain.balanceOf(chain.addresses.weth)).toBeGreaterThan(0n)
  })

  await test.step('the guard is deployed and turned on', async () => {
    await runTest('turns the guard on')
    expect(await chain.publicClient.getCode({ address: chain.accounts[1] })).toMatch(/^0xef0100/)
  })

  await test.step('the SDK and the fixture have their types', async () => {
    cpSync(join(checkout, 'tests/support/consumer/types.mts'), join(project, 'types.mts'))
    const flags = '--noEmit --strict --skipLibCheck --module nodenext --target es2023'
    expect(await sh(project, `"${join(checkout, 'node_modules/.bin/tsc')}" ${flags} types.mts`)).toBe('')
  })

  await test.step('a failed test attaches its card and the journal', async () => {
    await expect(runTest('fails on purpose')).rejects.toThrow(/attachment #\d: card.*attachment #\d: journal/s)
    const read = (file) => readFileSync(join(project, 'test-results/transfer-fails-on-purpose', file), 'utf8')
    const [card] = JSON.parse(read('card.json')).reviewed
    expect(read('journal.jsonl')).toContain(card.reviewHash)
  })

  await test.step("Playwright's own timeout says what the wallet was showing", async () => {
    await expect(runTest('runs out of time')).rejects.toThrow(/ran out of time\. The wallet shows the action card/)
  })
})
