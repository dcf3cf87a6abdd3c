import { type Browser, browser } from 'wxt/browser'
import { version } from '../../package.json'

// Messaging between the worker and the extension's pages, the tabs and the native host.

export type Port = Browser.runtime.Port
export type Sender = Browser.runtime.MessageSender

/** The version of the running code. The manifest's can differ, if the files were replaced after the browser read it. */
export const extensionVersion = () => version

export const reloadExtension = () => browser.runtime.reload()

/** A content script has the extension's id too, but its page's origin. */
export const isOwnPage = (sender?: Sender) => sender?.id === browser.runtime.id && sender.origin === location.origin

export const askWorker = <Reply>(message: unknown): Promise<Reply> => browser.runtime.sendMessage(message)
export const connectToWorker = (name: string): Port => browser.runtime.connect({ name })
export const connectToNativeHost = (name: string): Port => browser.runtime.connectNative(name)

/** Why a port was just closed. Reading it also stops the browser from logging it as an unchecked error. */
export const disconnectCause = () => browser.runtime.lastError?.message

/** Does not wait for the tabs: many have no content script, and a frozen one never answers. */
export async function tellEveryTab(message: string): Promise<void> {
  const tabs = await browser.tabs.query({})
  void Promise.allSettled(tabs.map(({ id }) => id !== undefined && browser.tabs.sendMessage(id, message)))
}
