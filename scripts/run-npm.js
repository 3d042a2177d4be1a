import { spawnSync } from 'node:child_process'

/** If npm fails, this ends the process with `advice`. npm has printed the cause, and a stack trace would hide it. */
export function runNpm(args, advice) {
  const { status } = spawnSync(process.execPath, [process.env.npm_execpath, ...args], {
    stdio: ['ignore', 2, 2],
  })
  if (status === 0) return
  console.error(`\n${advice}`)
  process.exit(1)
}

export function installPackages(flags) {
  runNpm(
    ['ci', '--include=dev', '--ignore-scripts', ...flags],
    'The packages could not be installed. The first start needs access to the npm registry.',
  )
}
