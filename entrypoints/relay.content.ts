import { browser } from 'wxt/browser'
import { defineContentScript } from 'wxt/utils/define-content-script'
import { startRelay } from '../lib/inpage/relay.ts'

export default defineContentScript({
  matches: ['http://*/*', 'https://*/*'],
  runAt: 'document_start',
  allFrames: true,
  // The page has no use for the message, and could tell from it which framework built the extension.
  noScriptStartedPostMessage: true,
  main: () => startRelay(browser.runtime),
})
