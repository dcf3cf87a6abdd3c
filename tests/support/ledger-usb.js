// The way from a page's `navigator.hid` to stand-in Ledgers: WebHID in the page, and Ledger's framing on this side.

/** Playwright serialises this and runs it in each page. It talks to `usbBus` through `toLedgerUsb`. */
export function installHid() {
  const hid = new EventTarget()
  const known = new Map()
  const send = (type, fields) => globalThis.toLedgerUsb({ type, ...fields })

  function deviceOf({ plug, productId }) {
    const device = known.get(plug) ?? {
      vendorId: 0x2c97,
      productId,
      opened: false,
      async open() {
        if (device.opened) throw new DOMException('The device is already open.', 'InvalidStateError')
        if (!(await send('open', { plug }))) throw new DOMException('Failed to open the device.', 'NotAllowedError')
        device.opened = true
      },
      async close() {
        device.opened = false
        await send('close', { plug })
      },
      async sendReport(reportId, data) {
        if (!device.opened) throw new DOMException('The device must be opened first.', 'InvalidStateError')
        const isWritten = reportId === 0 && (await send('report', { plug, bytes: [...data] }))
        if (!isWritten) throw new DOMException('Failed to write the report.', 'NotAllowedError')
      },
    }
    known.set(plug, device)
    return device
  }

  hid.getDevices = async () => (await send('list')).map(deviceOf)
  hid.requestDevice = async () => {
    if (!navigator.userActivation.isActive) throw new DOMException('Must be handling a user gesture.', 'SecurityError')
    // Chromium shows no chooser in an extension's popup window, and answers as if the owner had chosen nothing.
    const { type } = await globalThis.chrome.windows.getCurrent()
    return type === 'normal' ? (await send('choose')).map(deviceOf) : []
  }
  globalThis.fromLedgerUsb = ({ type, bytes, ...which }) => {
    const device = deviceOf(which)
    if (type !== 'report') hid.dispatchEvent(Object.assign(new Event(type), { device }))
    else if (device.opened) device.oninputreport({ data: new DataView(Uint8Array.from(bytes).buffer) })
  }
  Object.defineProperty(navigator, 'hid', { value: hid, configurable: true })
}

const [reportSize, apduTag] = [64, 0x05]

/** A report has a channel, a tag and its number. The first then has the length of the whole message. */
function framesOf(channel, message) {
  const whole = Buffer.concat([Buffer.of(message.length >> 8, message.length & 0xff), message])
  const room = reportSize - 5
  return Array.from({ length: Math.ceil(whole.length / room) }, (_, index) => {
    const frame = Buffer.alloc(reportSize)
    frame.set([...channel, apduTag, index >> 8, index & 0xff, ...whole.subarray(index * room, (index + 1) * room)])
    return [...frame]
  })
}

export const productIds = { nanoX: 0x4011, flex: 0x7011 }

/** `attach` plugs a device in, and gives its socket. A client is a page, as a function that takes events. */
export function usbBus() {
  const sockets = []
  const clients = new Set()
  let plugs = 0
  const describe = ({ plug, productId }) => ({ plug, productId })
  const announce = (type, socket) =>
    Promise.all([...clients].map((client) => socket.isPermitted && client({ type, ...describe(socket) })))

  function attach(device, fields) {
    const socket = {
      device,
      productId: productIds.nanoX,
      isPermitted: true,
      /** Whether the owner picks it when the browser's chooser opens. */
      isPicked: true,
      isHeldByProgram: false,
      /** The pages that have it open. */
      holders: new Set(),
      ...fields,
      async unplug() {
        const told = announce('disconnect', socket)
        socket.plug = undefined
        socket.holders.clear()
        device.reset()
        await told
      },
      async plugIn() {
        socket.plug = ++plugs
        await announce('connect', socket)
      },
    }
    socket.plug = ++plugs
    sockets.push(socket)
    return socket
  }

  async function answer(socket, channel, apdu) {
    const { plug, device } = socket
    const app = device.app
    const reply = await device.exchange(apdu.toString('hex'))
    if (socket.plug !== plug) return
    const holders = [...socket.holders]
    // A device leaves the bus for a moment when it opens an app.
    const hasOpenedApp = apdu[1] === 0xd8 && device.app !== app
    socket.isRestarting = hasOpenedApp
    for (const bytes of framesOf(channel, Buffer.from(reply, 'hex'))) {
      await Promise.all(holders.map((client) => client({ type: 'report', plug, bytes })))
    }
    if (!hasOpenedApp) return
    await socket.unplug()
    socket.isRestarting = false
    await socket.plugIn()
  }

  function receive(socket, frame) {
    const index = frame.readUInt16BE(3)
    if (index === 0) socket.frames = []
    if (frame.length !== reportSize || frame[2] !== apduTag || index !== socket.frames.length) return false
    socket.frames.push(frame.subarray(5))
    const whole = Buffer.concat(socket.frames)
    const end = 2 + whole.readUInt16BE()
    if (whole.length >= end && !socket.isRestarting) void answer(socket, frame.subarray(0, 2), whole.subarray(2, end))
    return true
  }

  function handle(client, { type, plug, bytes }) {
    clients.add(client)
    const plugged = sockets.filter((each) => each.plug !== undefined)
    if (type === 'list') return plugged.filter(({ isPermitted }) => isPermitted).map(describe)
    if (type === 'choose') {
      const picked = plugged.filter(({ isPicked }) => isPicked).slice(0, 1)
      for (const each of picked) each.isPermitted = true
      return picked.map(describe)
    }
    const socket = plugged.find((each) => each.plug === plug)
    if (!socket) return false
    if (type === 'open') return !socket.isHeldByProgram && Boolean(socket.holders.add(client))
    return type === 'close' ? socket.holders.delete(client) : receive(socket, Buffer.from(bytes))
  }

  function forget(client) {
    clients.delete(client)
    for (const { holders } of sockets) holders.delete(client)
  }

  return { attach, handle, forget }
}
