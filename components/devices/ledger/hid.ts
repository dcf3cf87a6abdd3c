// The little of WebHID that the pages use beside Ledger's kit. TypeScript's own declarations lack it.

type HidDevice = { vendorId: number; opened: boolean }

type Hid = {
  getDevices(): Promise<HidDevice[]>
  requestDevice(options: { filters: { vendorId: number }[] }): Promise<HidDevice[]>
  addEventListener(
    type: 'disconnect',
    listener: (event: { device: HidDevice }) => void,
    options: AddEventListenerOptions,
  ): void
}

export const hid = () => (navigator as Navigator & { hid: Hid }).hid

const vendorId = 0x2c97

/** The Ledgers that are plugged in, and that the owner has let Countersign use. */
export const permittedLedgers = async () => (await hid().getDevices()).filter((each) => each.vendorId === vendorId)

/** Shows the browser's list of devices, which needs a click in an ordinary tab. False if the owner chose none. */
export const chooseLedger = async () => (await hid().requestDevice({ filters: [{ vendorId }] })).length > 0

/** The name of the channel on which a tab tells the review window that a Ledger was chosen. */
export const chosenChannel = 'ledger chosen'
