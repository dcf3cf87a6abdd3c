import { readFileSync } from 'node:fs'
import { shorthands } from './calls.js'
import { serve } from './server.js'

const blankPage = readFileSync(new URL('blank.html', import.meta.url))

/** A new origin, whose every path is a blank page that finds the wallet by EIP-6963. */
export const startSite = () =>
  serve((_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(blankPage))

async function requestInPage(request) {
  try {
    const provider = await window.discovered
    return { result: await provider.request(request) }
  } catch ({ code, message, data }) {
    return { error: { code, message, data } }
  }
}

/** Opens a site's blank page in a new tab. */
export async function visit(context, origin) {
  const page = await context.newPage()
  await page.goto(origin)

  function request(method, params) {
    const outcome = page.evaluate(requestInPage, { method, params }).then(({ result, error }) => {
      if (error) throw Object.assign(new Error(error.message), error)
      return result
    })
    // Marks it as handled: a test awaits it only after the review, by when it may have been rejected.
    Promise.allSettled([outcome])
    return outcome
  }

  return {
    page,
    origin,
    request,
    ...shorthands(request),
    /** The provider's events so far, as `{ name, value }`. */
    events: () => page.evaluate(() => window.heard),
  }
}
