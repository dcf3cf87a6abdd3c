import * as z from 'zod'

// Zod compiles parsers with `new Function`, which the extension's CSP forbids. Every schema imports z from here.
z.config({ jitless: true })

export { z }
