import { run, setUp } from './setup.mjs'

await setUp()
run('npm run lint')
run('npm run typecheck')
run('npx vitest run --project core')
run('npx playwright test --project core')
