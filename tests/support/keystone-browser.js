import { fakeCamera, photograph } from './camera.js'
import { test as base, expect, loopbackOnly } from './index.js'
import { framesOf, keystone, readRequest } from './keystone.js'
import { press } from './settings.js'

// Browser tests with a QR signer:
//
//   const review = await wallet.nextReview()
//   await review.page.locator('[data-approve]').click()
//   await signByCamera(review.page, device, camera)

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
  device: ({}, use) => use(keystone()),
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
  camera: async ({}, use) => {
    const camera = await fakeCamera()
    await use(camera)
    await camera.stop()
  },
  /** `allowed`, `denied` or `missing`. */
  cameraIs: ['allowed', { option: true }],
  walletDefaults: ({ walletDefaults, camera, cameraIs }, use) => {
    const args = {
      allowed: [...camera.args, camera.allowed],
      denied: [...camera.args, '--deny-permission-prompts'],
      missing: ['--use-fake-device-for-media-stream=device-count=0', camera.allowed],
    }
    return use({ ...walletDefaults, launchOptions: { args: [...loopbackOnly.args, ...args[cameraIs]] } })
  },
})

export const requestCode = (page) => page.getByRole('img', { name: 'QR code of the request' })

/** Reads the request off the screen, and misses the frames for which `misses` is true. */
export async function scanRequest(page, misses = () => false) {
  await expect(requestCode(page)).toBeInViewport({ ratio: 1 })
  return readRequest(async () => {
    for (;;) {
      const frame = await photograph(page)
      if (frame && !misses(frame)) return frame
    }
  })
}

/** Signs the step on screen, and gives its request once the window has moved on. */
export async function signByCamera(page, device, camera, misses) {
  const request = await scanRequest(page, misses)
  await camera.show(framesOf(device.sign(request)))
  await press(page, 'Scan the signature')
  const isScanning = () => page.getByRole('button', { name: 'Back to the code' }).isVisible()
  await expect.poll(() => isScanning().catch(() => !page.isClosed())).toBe(false)
  return request
}

/** Gives text to a scanner that is on screen. */
export async function pasteCode(scope, text) {
  const field = scope.getByLabel("The code's text")
  if (!(await field.isVisible())) await press(scope, 'Paste text')
  await field.fill(text)
  await press(scope, 'Read text')
}
