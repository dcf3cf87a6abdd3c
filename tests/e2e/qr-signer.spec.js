import { ETHSignature } from '@keystonehq/bc-ur-registry-eth'
import { keccak256, parseSignature, stringify, stringToHex, toHex, verifyMessage } from 'viem'
import { createSiweMessage } from 'viem/siwe'
import { imageOf, photograph } from '../support/camera.js'
import { moveClock } from '../support/faults.js'
import { ether, expect, usdc } from '../support/index.js'
import { framesOf, keypath, keystone } from '../support/keystone.js'
import { pasteCode, requestCode, scanRequest, signByCamera, test } from '../support/keystone-browser.js'
import { openPairing } from '../support/pairing.js'
import { checkScreen } from '../support/screens.js'
import { expectAlert, expectDone, openSettings, press } from '../support/settings.js'
import { typedData } from '../support/typed-messages.js'

async function fund(chain, address) {
  await chain.send(chain.pay({ to: address, amount: ether(10) }))
  await chain.send(chain.transfer({ to: address, amount: usdc(5000) }))
}

async function connect({ owner, site, chain, device }) {
  await fund(chain, device.address)
  await owner('accounts.addDevice', { accounts: [device.account] })
  await owner('sites.connect', { origin: site.url, accounts: [device.address] })
}

/** Approves the next card, and gives its window, which then shows the request's code. */
async function approve(wallet) {
  const { page } = await wallet.nextReview()
  await page.locator('[data-approve]').click()
  await expect(requestCode(page)).toBeVisible()
  return page
}

/** Gives a function that tells whether the camera that is on now is `live` or `ended`. */
async function watchCamera(page) {
  await page.waitForFunction(() => document.querySelector('video')?.srcObject)
  const track = await page.evaluateHandle(() => document.querySelector('video').srcObject.getTracks()[0])
  return () => track.evaluate(({ readyState }) => readyState)
}

async function pairing(wallet) {
  const page = await openSettings(wallet.context, '#accounts')
  return { page, dialog: await openPairing(page, 'qr') }
}

const chooseImages = async (page, images) => {
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), press(page, 'Choose images')])
  await chooser.setFiles(images)
}

/** Pastes or drops a file on the page. */
function transfer(page, type, { name, mimeType, buffer }) {
  function dispatch({ type, name, mimeType, bytes }) {
    const data = new DataTransfer()
    data.items.add(new File([new Uint8Array(bytes)], name, { type: mimeType }))
    const Event = type === 'paste' ? ClipboardEvent : DragEvent
    document.activeElement.dispatchEvent(new Event(type, { bubbles: true, clipboardData: data, dataTransfer: data }))
  }
  return page.evaluate(dispatch, { type, name, mimeType, bytes: [...buffer] })
}

test('a signer is paired by camera, and its sign-in verifies', async ({
  wallet,
  dapp,
  owner,
  chain,
  device,
  camera,
}) => {
  const { page, dialog } = await pairing(wallet)
  await expect(dialog.getByRole('button', { name: 'Use camera' })).toBeVisible()
  await expect(page.locator('video')).toHaveCount(0)
  await press(dialog, 'Use camera')
  const cameraState = await watchCamera(page)
  // The first part is never shown, and the others come backwards.
  await camera.show(framesOf(device.hdKey(), { bytes: 50, extra: 8 }).slice(1).reverse())
  await expect(dialog).toContainText("Compare each address with the one on the device's own screen")
  await expect.poll(cameraState).toBe('ended')
  await press(dialog, 'Add account')
  await expectDone(page, device.address)
  const { accounts } = await owner('accounts.list')
  expect(accounts.at(-1)).toMatchObject(device.account)

  const { address } = device
  await owner('sites.connect', { origin: dapp.origin, accounts: [address] })
  const { host: domain, protocol } = new URL(dapp.origin)
  const fields = { scheme: protocol.slice(0, -1), domain, address, uri: dapp.origin, chainId: chain.id }
  const message = createSiweMessage({ ...fields, version: '1', nonce: 'k3yst0n3' })
  const signing = dapp.request('personal_sign', [stringToHex(message), address])
  await signByCamera(await approve(wallet), device, camera)
  expect(await chain.publicClient.verifySiweMessage({ message, signature: await signing, address })).toBe(true)
})

test.describe('on chain 1', () => {
  test.use({ chainOptions: { chainId: 1 } })

  test('a permit, a swap and a batch are signed, and no outside host is contacted @slow', async ({
    wallet,
    dapp,
    owner,
    site,
    chain,
    device,
    camera,
  }) => {
    const hosts = new Set()
    wallet.context.on('request', (request) => hosts.add(new URL(request.url()).hostname))
    await connect({ owner, site, chain, device })
    const from = device.address
    const { usdc: token, router, weth } = chain.addresses

    await test.step('the token accepts a permit', async () => {
      const Permit = 'address owner,address spender,uint256 value,uint256 nonce,uint256 deadline'
      const message = { owner: from, spender: router, value: usdc(1000), nonce: 0, deadline: 4_102_444_800n }
      const domain = { name: 'USD Coin', version: '1', chainId: 1, verifyingContract: token }
      const signing = dapp.request('eth_signTypedData_v4', [from, stringify(typedData(domain, { Permit }, message))])
      const page = await approve(wallet)
      await checkScreen(page, 'qr-request')
      await page.emulateMedia({ colorScheme: 'dark' })
      const request = await signByCamera(page, device, camera, (frame) => /\/[12]-/.test(frame))
      expect([request.getChainId(), request.getOrigin()]).toEqual([1, 'Countersign'])
      const { v, r, s } = parseSignature(await signing)
      const args = [from, router, message.value, message.deadline, Number(v), r, s]
      await chain.send(chain.call(token, chain.abis.token, 'permit', args))
      expect(await chain.allowance(token, router, from)).toBe(usdc(1000))
    })

    await test.step('a swap is mined once, though the worker stops and the camera is out of view', async () => {
      const sending = dapp.send({ ...(await chain.swap({ to: from })), from })
      const page = await approve(wallet)
      const request = await scanRequest(page)
      await wallet.stopWorker()
      await camera.show([])
      await press(page, 'Scan the signature')
      await page.waitForFunction(() => document.querySelector('video')?.currentTime > 0)
      // The camera must go on reading while the owner is further down, comparing the card with the device.
      await page.getByRole('region', { name: 'What you approved' }).evaluate((card) => card.scrollIntoView())
      await expect(page.locator('video')).not.toBeInViewport()
      await camera.show(framesOf(device.sign(request), { bytes: 30, extra: 8 }).slice(1).reverse())
      const hash = await sending
      expect(await chain.receipt(hash)).toMatchObject({ status: 'success', from: from.toLowerCase() })
      expect(await chain.sent()).toEqual([hash])
      expect(await chain.balanceOf(weth, from)).toBeGreaterThan(0n)
    })

    await test.step('a batch moves on by itself, and nothing is sent before its last signature', async () => {
      const before = await chain.balanceOf(weth, from)
      const calls = [chain.approve(), await chain.swap({ to: from })].map(({ to, data }) => ({ to, data }))
      const sending = dapp.request('wallet_sendCalls', [{ version: '2.0.0', chainId: '0x1', from, calls }])
      const page = await approve(wallet)
      const first = await signByCamera(page, device, camera)
      await expect(page.getByText('Signed 1 of 2. Scan the next code')).toBeVisible()
      await expect(page.locator('video')).toHaveCount(0)
      expect(await chain.sent()).toHaveLength(1)
      await checkScreen(page, 'qr-request-next')
      const second = await signByCamera(page, device, camera)
      expect(second.getRequestId()).not.toEqual(first.getRequestId())
      const { id } = await sending
      await expect.poll(async () => (await dapp.request('wallet_getCallsStatus', [id])).status).toBe(200)
      expect(await chain.sent()).toHaveLength(3)
      expect(await chain.balanceOf(weth, from)).toBeGreaterThan(before)
    })

    expect([...hosts].sort()).toEqual(['127.0.0.1', wallet.extensionId].sort())
  })
})

test('a wrong, earlier or late signature is refused, and nothing is sent @slow', async ({
  wallet,
  dapp,
  owner,
  site,
  chain,
  device,
  camera,
  expectNothingSent,
}) => {
  await connect({ owner, site, chain, device })
  const pay = () => dapp.send({ ...chain.pay(), from: device.address })

  const declined = pay()
  const earlierPage = await approve(wallet)
  const earlier = device.sign(await scanRequest(earlierPage))
  await Promise.all([earlierPage.waitForEvent('close'), press(earlierPage, 'Reject')])
  await expect(declined).rejects.toMatchObject({ code: 4001 })

  const expiring = pay()
  const page = await approve(wallet)
  const request = await scanRequest(page)
  await page.evaluate(() => {
    const { sendMessage } = chrome.runtime
    window.delivered = 0
    chrome.runtime.sendMessage = (message) => {
      if (message.type === 'review.deviceSigned') window.delivered++
      return sendMessage(message)
    }
  })
  const delivered = () => page.evaluate(() => window.delivered)

  await test.step('an earlier request, which the camera keeps seeing, is judged once', async () => {
    const stray = 'https://example.test'
    await camera.show(framesOf(earlier))
    await press(page, 'Scan the signature')
    await expectAlert(page, 'answers an earlier request')
    await checkScreen(page, 'qr-refused')
    expect(await delivered()).toBe(1)
    await press(page, 'Scan again')
    await expect.poll(delivered).toBe(2)
    await expectAlert(page, 'answers an earlier request')
    await camera.show([stray])
    await expectAlert(page, 'is not an Ethereum signature')
  })

  await test.step('another payload', async () => {
    await camera.show(framesOf(device.sign(request, { digest: keccak256('0x01') })))
    await expectAlert(page, "not this account's signature of what you approved")
    expect(await delivered()).toBe(3)
  })

  await test.step('going back lets the camera go, and shows the same request in larger squares', async () => {
    const cameraState = await watchCamera(page)
    expect(await cameraState()).toBe('live')
    await press(page, 'Back to the code')
    await expect.poll(cameraState).toBe('ended')
    await page.getByLabel('Slower').check()
    await page.getByLabel('Larger squares').check()
    await expect.poll(() => photograph(page)).toMatch(/^UR:ETH-SIGN-REQUEST\/\d+-[23]\//)
    expect((await scanRequest(page)).toCBOR()).toEqual(request.toCBOR())
  })

  await test.step('another key', async () => {
    await camera.show([])
    await press(page, 'Scan the signature')
    await chooseImages(page, await imageOf(page, framesOf(device.sign(request, { path: "44'/60'/0'/0/1" }))[0]))
    await expectAlert(page, "not this account's signature of what you approved")
    await expectNothingSent()
  })

  await test.step('after expiry', async () => {
    // This is past the card's ten minutes, and short of the fifteen after which the wallet locks.
    await moveClock(wallet, 660)
    await camera.show(framesOf(device.sign(request)))
    await expect(page.locator('[data-reason="EXPIRED"]')).toBeVisible()
    expect(await delivered()).toBe(5)
    await page.locator('[data-reject]').click()
    await expect(expiring).rejects.toMatchObject({ code: 4001 })
    await expectNothingSent()
  })
})

test.describe('with no camera', () => {
  test.use({ cameraIs: 'missing' })

  test('images and text pair a signer and sign @slow', async ({ wallet, dapp, owner, device }) => {
    const { page, dialog } = await pairing(wallet)
    await expect(dialog.getByRole('button', { name: 'Use camera' })).toBeVisible()
    await checkScreen(page, 'qr-pair')
    await press(dialog, 'Use camera')
    await expectAlert(page, 'No camera was found')

    await test.step('what cannot be paired is refused with its cause', async () => {
      const key = Buffer.concat([Buffer.of(0), device.nodeAt("44'/60'/0'").privateKey])
      await pasteCode(dialog, framesOf(device.hdKey(undefined, { key, isPrivateKey: true }))[0])
      await expectAlert(page, 'holds a private key')
      await pasteCode(dialog, framesOf(device.hdKey("84'/0'/0'"))[0])
      await expectAlert(page, 'another coin')
      await checkScreen(page, 'qr-pair-text')
      await chooseImages(page, { name: 'notes.png', mimeType: 'image/png', buffer: Buffer.from('words') })
      await expectAlert(page, '“notes.png” is not an image')
      const blank = await page.screenshot({ clip: { x: 0, y: 0, width: 50, height: 50 } })
      await chooseImages(page, { name: 'blank.png', mimeType: 'image/png', buffer: blank })
      await expectAlert(page, 'No QR code was found in “blank.png”')
    })

    await test.step("a list's frames come from files, the clipboard, a drop and text, among another's", async () => {
      const frames = framesOf(device.ledgerLive(), { bytes: 200 })
      const [foreign] = framesOf(keystone({ passphrase: 'other' }).ledgerLive(), { bytes: 200 })
      const images = [imageOf(page, foreign), imageOf(page, frames[4], { scale: 1 })]
      await chooseImages(page, await Promise.all([...images, imageOf(page, frames[1], { type: 'image/webp' })]))
      await expect(dialog).toContainText('Read 2 of 5 parts')
      await transfer(page, 'paste', await imageOf(page, frames[0], { scale: 40 }))
      await expect(dialog).toContainText('Read 3 of 5 parts')
      await transfer(page, 'drop', await imageOf(page, frames[3]))
      await expect(dialog).toContainText('Read 4 of 5 parts')
      await pasteCode(dialog, `From my device:\r\n${frames[0]}\r\n\r\n  ${frames[2].toLowerCase()}\r\nend`)
      await expect(dialog.getByRole('listitem')).toHaveCount(5)
      await checkScreen(page, 'qr-pair-accounts')
      await press(dialog, 'Show more')
      await expect(dialog.getByRole('listitem').last()).toContainText("m/44'/60'/9'/0/0")
      await expect(dialog.getByRole('button', { name: 'Show more' })).toHaveCount(0)
    })

    const address = device.addressAt("44'/60'/0'/0")
    await press(dialog, 'Scan another code')
    await pasteCode(dialog, framesOf(device.hdKey(undefined, { children: keypath('*') }))[0])
    await press(dialog, 'Add account')
    await expectDone(page, address)
    await owner('sites.connect', { origin: dapp.origin, accounts: [address] })

    await test.step('a pasted signature that does not repeat the id is accepted', async () => {
      const signing = dapp.request('personal_sign', [toHex('Hello'), address])
      const window = await approve(wallet)
      const answer = new ETHSignature(device.sign(await scanRequest(window)).getSignature())
      await press(window, 'Scan the signature')
      await expectAlert(window, 'No camera was found')
      await checkScreen(window, 'qr-no-camera')
      await pasteCode(window, framesOf(answer)[0])
      expect(await verifyMessage({ address, message: 'Hello', signature: await signing })).toBe(true)
    })

    await test.step('the largest message is animated, and can be rejected', async () => {
      const signing = dapp.request('personal_sign', [toHex('A few words. '.repeat(10_082)), address])
      const window = await approve(wallet)
      await expect(window.getByText(/This request has 65\d frames/)).toBeVisible()
      await expect.poll(() => photograph(window)).toMatch(/^UR:ETH-SIGN-REQUEST\/\d\d+-65\d\//)
      await press(window, 'Reject')
      await expect(signing).rejects.toMatchObject({ code: 4001 })
    })
  })
})

test.describe('with the camera denied', () => {
  test.use({ cameraIs: 'denied' })

  test('the review window leads to the setting, and outlasts a busy or lost camera @slow', async ({
    wallet,
    dapp,
    owner,
    site,
    chain,
    device,
    camera,
  }) => {
    await connect({ owner, site, chain, device })
    const signing = dapp.request('personal_sign', [toHex('Hello'), device.address])
    const page = await approve(wallet)
    const answer = device.sign(await scanRequest(page))
    await press(page, 'Scan the signature')
    await expectAlert(page, 'may not use the camera')
    await checkScreen(page, 'qr-denied')

    const [settings] = await Promise.all([
      wallet.context.waitForEvent('page'),
      press(page, "Open the browser's settings"),
    ])
    await settings.getByRole('combobox', { name: 'Camera', exact: true }).selectOption('allow')

    // The fake camera is never busy and has no cable, so these two faults are injected.
    await page.evaluate(() => {
      navigator.mediaDevices.getUserMedia = async () => {
        delete navigator.mediaDevices.getUserMedia
        throw new DOMException('Device in use', 'NotReadableError')
      }
    })
    await press(page, 'Use camera')
    await expectAlert(page, 'Close any other program')
    await press(page, 'Use camera')
    await watchCamera(page)
    await checkScreen(page, 'qr-camera')
    await page.locator('video').evaluate(({ srcObject }) => srcObject.getTracks()[0].dispatchEvent(new Event('ended')))
    await expectAlert(page, 'The camera has stopped')

    await camera.show(framesOf(answer))
    await press(page, 'Use camera')
    expect(await verifyMessage({ address: device.address, message: 'Hello', signature: await signing })).toBe(true)
  })
})
