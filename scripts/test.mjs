import { run, setUp } from './setup.mjs'

await setUp()
run('npm run lint')
run('npm run typecheck')
const { compileOnce } = await import('../tests/support/artifacts.js')
compileOnce()
run('npx vitest run --project core')
run('npx playwright test --project core')
