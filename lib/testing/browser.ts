import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { delimiter, resolve } from 'node:path'
import { type BrowserContext, chromium, type LaunchOptions, type Page, type ViewportSize } from '@playwright/test'
import { extensionPath } from '../cli/extension.ts'
import { ignoreClosed } from './wait.ts'

export const browserAdvice =
  'Run "npx playwright install --with-deps chromium", or install the chromium package of your system, or set ' +
  'COUNTERSIGN_BROWSER to the path of Chromium or Chrome for Testing. Branded Chrome cannot load an unpacked extension.'

const onPath = (name: string) =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .filter(Boolean)
    .map((folder) => resolve(folder, name))

// Ubuntu's chromium-browser is a stub that fails without snap, and a download may lack its system libraries.
const starts = (file: string) => process.platform === 'win32' || spawnSync(file, ['--version']).status === 0

/** Looks at COUNTERSIGN_BROWSER, then on PATH, then in Playwright's cache. */
export function findBrowser(): string | undefined {
  const named = process.env.COUNTERSIGN_BROWSER
  if (named) {
    const found = [...onPath(named), resolve(named)].find(existsSync)
    if (!found) throw new Error(`COUNTERSIGN_BROWSER is "${named}", which is neither a file nor on PATH.`)
    return found
  }
  return [...onPath('chromium'), ...onPath('chromium-browser'), chromium.executablePath()]
    .filter(existsSync)
    .find(starts)
}

// Chromium reads only the last --disable-features, so this repeats those of Playwright's that affect how pages behave.
const disabledFeatures = [
  ...['AvoidUnnecessaryBeforeUnloadCheckSync', 'AvoidCorsURLLoaderRestartOnRedirect', 'DestroyProfileOnBrowserClose'],
  ...['HttpsUpgrades', 'HttpsFirstBalancedModeAutoEnable', 'PaintHolding', 'ThirdPartyStoragePartitioning'],
  ...['LensOverlay', 'MediaRouter', 'OptimizationHints'],
  ...['NetworkTimeServiceQuerying', 'AimEnabled', 'PreconnectToSearch'],
  // The address bar's own pages take a second of processor time to load.
  ...['WebUIOmniboxPopup', 'WebUIOmniboxAimPopup', 'WebUIOmniboxFullPopup'],
]

/**
 * Keeps a test's routes away from the wallet's own files, since one that aborts every request would leave its windows
 * blank. The route that was added last is asked first, so the wallet's is added again after each of the test's.
 */
function shieldFromRoutes(context: BrowserContext): BrowserContext {
  const [route, routeFromHAR] = [context.route.bind(context), context.routeFromHAR.bind(context)]
  const isOwn = ({ protocol }: URL) => protocol === 'chrome-extension:'
  async function shield<Result>(added: Result): Promise<Result> {
    await route(isOwn, (own) => own.continue())
    return added
  }
  context.route = (...asked) => route(...asked).then(shield)
  context.routeFromHAR = (...asked) => routeFromHAR(...asked).then(shield)
  return context
}

/** The test runner adds a device's options unless they are named, and Playwright refuses these without a viewport. */
const noViewport = { viewport: null, deviceScaleFactor: undefined, isMobile: undefined }

export async function launchBrowser(
  profileDir: string,
  options: LaunchOptions,
  viewport?: ViewportSize | null,
): Promise<BrowserContext> {
  const extension = extensionPath()
  const executablePath = options.executablePath ?? findBrowser()
  if (!executablePath) throw new Error(`Chromium was not found. ${browserAdvice}`)
  const context = await chromium.launchPersistentContext(profileDir, {
    ...options,
    executablePath,
    ...(viewport ? { viewport } : noViewport),
    args: [
      `--load-extension=${extension}`,
      `--disable-extensions-except=${extension}`,
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--disable-quic',
      '--no-first-run',
      `--disable-features=${disabledFeatures}`,
      // The default headless screen is 800 by 600, which is too short for the review window.
      '--screen-info={1600x1000}',
      ...(options.args ?? []),
    ],
  })
  return shieldFromRoutes(context)
}

/** Playwright gives the viewport to every page of a context, so the wallet's window is put back to its own size. */
export async function restoreWindowSize(page: Page): Promise<void> {
  if (page.viewportSize()) await page.setViewportSize({ width: 400, height: 640 }).catch(ignoreClosed)
}

export async function stopWorker(context: BrowserContext): Promise<void> {
  const page = await context.newPage()
  const session = await context.newCDPSession(page)
  await session.send('ServiceWorker.enable')
  await session.send('ServiceWorker.stopAllWorkers')
  await page.close()
}
