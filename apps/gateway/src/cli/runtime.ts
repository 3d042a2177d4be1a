import type { Readable, Writable } from 'node:stream'
import type { Clock } from '@toolprism/catalog'
import type { HostEnvironment } from '../config/host-access.ts'
import type { Log } from '../config/log.ts'
import type { JobRunner } from '../sources/background/import-jobs.ts'
import type { DelayExit } from '../workers/delay-exit.ts'

export type OutputStream = Writable & { isTTY?: boolean; columns?: number }

/** All that a command takes from its process. Tests give their own, and run commands in their process. */
export interface Runtime {
  /** The words after `toolprism`. */
  args: string[]
  host: HostEnvironment
  stdin: Readable & { isTTY?: boolean }
  stdout: OutputStream
  stderr: OutputStream
  clock: Clock
  delayExit: DelayExit
  runJob: JobRunner
  openLog(level: string): Promise<Log>
  /** Resolves with the reason, when the command is asked to stop. */
  stopSignal(): Promise<string>
}
