import { defineContentScript } from 'wxt/utils/define-content-script'
import { announce } from '../lib/inpage/announce.ts'
import { createProvider } from '../lib/inpage/provider.ts'
import mark from '../public/icon/mark.svg?raw'

export default defineContentScript({
  matches: ['http://*/*', 'https://*/*'],
  runAt: 'document_start',
  allFrames: true,
  world: 'MAIN',
  main: () => announce(createProvider(), `data:image/svg+xml;base64,${btoa(mark)}`),
})
