#!/usr/bin/env node
/** The entry of the `toolprism` command: it runs the command line on the real process. */
import { homedir } from 'node:os'
import { systemClock } from '@toolprism/catalog'
import { runJobInThread } from '../sources/background/import-jobs.ts'
import { delayingSignals } from '../workers/delay-exit.ts'
import { runCli } from './run.ts'

const PARENT_CHECK_MS = 250

/** Resolves with the reason to stop. Later signals change nothing: npm and a terminal each pass on the same Ctrl-C. */
function stopSignal(): Promise<string> {
  return new Promise((resolve) => {
    process.on('SIGTERM', resolve).on('SIGINT', resolve)
    // `npm start` passes SIGTERM only to its shell, and Debian's then ends without passing it on.
    const { env, ppid } = process
    if (env.npm_package_name === 'toolprism' && env.npm_lifecycle_event === 'start')
      setInterval(() => process.ppid !== ppid && resolve('npm ended'), PARENT_CHECK_MS).unref()
  })
}

// A reader such as `head` may leave early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error
})

process.exitCode = await runCli({
  args: process.argv.slice(2),
  host: { env: process.env, cwd: process.cwd(), home: homedir() },
  // Node opens stdin at first use, and most commands do not need it.
  get stdin() {
    return process.stdin
  },
  stdout: process.stdout,
  stderr: process.stderr,
  clock: systemClock,
  delayExit: delayingSignals(),
  runJob: runJobInThread,
  async openLog(level) {
    const { createLog, batchedStderr } = await import('../config/log.ts')
    return createLog(level, batchedStderr())
  },
  stopSignal,
})
