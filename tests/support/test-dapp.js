import { readFile } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { basename, extname } from 'node:path'
import { encodeDeployData, getAddress, toHex } from 'viem'
import { serve } from './server.js'

const require = createRequire(import.meta.url)
const shipped = (file) => require.resolve(`@metamask/test-dapp/dist/${file}`)
const mediaTypes = { '.html': 'text/html', '.css': 'text/css', '.js': 'text/javascript', '.svg': 'image/svg+xml' }

/** Serves the files of @metamask/test-dapp as they were published. */
export const startTestDapp = () =>
  serve(async (request, response) => {
    const file = basename(request.url.split('?')[0]) || 'index.html'
    const body = await readFile(shipped(file))
    response.writeHead(200, { 'content-type': mediaTypes[extname(file)] }).end(body)
  })

/** Deploys one of the page's own contracts from account 0, behind the wallet's back. */
export async function deployOwn(chain, name, args = []) {
  const { [`${name}Abi`]: abi, [`${name}Bytecode`]: bytecode } = require(shipped('constants.json'))
  const data = encodeDeployData({ abi, bytecode, args })
  const address = getAddress((await chain.send({ from: chain.accounts[0], data, gas: toHex(8e6) })).contractAddress)
  return { address, write: (name, args, value) => chain.send(chain.call(address, abi, name, args, value)) }
}

/** Runs in the page, before its own script. Each request goes to the wallet as it is, and is noted in `window.asked`. */
export function noteRequests() {
  window.asked = []
  function spy({ detail: { provider } }) {
    const { request, sendAsync } = provider
    const outcomeOf = ({ result, error }) =>
      error
        ? { message: error.message, outcome: `refused: ${error.data?.reason ?? error.code}` }
        : { result, outcome: 'works' }
    // The page uses it only for a batch, and with no callback.
    provider.sendAsync = async (batch) => {
      const notes = batch.map((args) => ({ ...args }))
      window.asked.push(...notes)
      const responses = await sendAsync(batch)
      for (const [index, note] of notes.entries()) Object.assign(note, outcomeOf(responses[index]))
      return responses
    }
    provider.request = (args) => {
      const note = { ...args }
      window.asked.push(note)
      const outcome = request(args)
      outcome.then(
        (result) => Object.assign(note, outcomeOf({ result })),
        (error) => Object.assign(note, outcomeOf({ error })),
      )
      return outcome
    }
  }
  addEventListener('eip6963:announceProvider', spy, { once: true })
}

/** Runs in the page. A few buttons have no id, and go by their link's, their panel's or their class. */
export function buttonNames() {
  const nameOf = (button) => button.id || button.closest('a, #provider')?.id || button.className
  return [...document.querySelectorAll('button')].map(nameOf)
}
