/** Runs the command line on the real process. */
import { homedir } from 'node:os'
import { systemClock } from '@toolprism/catalog'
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

/** Resolves with the exit code. */
export function runProcess(args: string[]): Promise<number> {
  return runCli({
    args,
    host: { env: process.env, cwd: process.cwd(), home: homedir() },
    // Node opens stdin at first use, and most commands do not need it.
    get stdin() {
      return process.stdin
    },
    stdout: process.stdout,
    stderr: process.stderr,
    clock: systemClock,
    delayExit: delayingSignals(),
    async runJob(job, signal) {
      const { runJobInThread } = await import('../sources/background/import-jobs.ts')
      return runJobInThread(job, signal)
    },
    async openLog(level) {
      const { createLog, batchedStderr } = await import('../config/log.ts')
      return createLog(level, batchedStderr())
    },
    stopSignal,
  })
}
