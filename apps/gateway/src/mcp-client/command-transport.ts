/**
 * MCP over a command's stdin and stdout. Unlike the SDK's own stdio transport, this one ends the whole
 * process group, says how the process ended, and never starts a second copy to find out its protocol version.
 */

import type { ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { deserializeMessage, type JSONRPCMessage, type Transport } from '@modelcontextprotocol/client'
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio'
import { getOwn, messageOf, type SourceLocation, stringifyExact } from '@toolprism/catalog'
import spawn from 'cross-spawn'
import { expandVariables } from '../config/variables.ts'
import { redactText } from '../credentials/redact.ts'
import type { UpstreamAuth } from '../credentials/upstream-auth.ts'
import { LineReader } from '../upstream/line-reader.ts'
import { type SizeLimit, tooLarge } from '../upstream/read-body.ts'
import { SourceError } from '../upstream/source-error.ts'
import { markReply } from './exact-replies.ts'
import { HAS_GROUPS, signalGroup, watchGroup } from './process-groups.ts'

const TERMINATE_AFTER_MS = 300
const KILL_AFTER_MS = 2000
const DRAIN_MS = 200
const KEPT_STDERR = 20_000
const SHOWN_STDERR = 400

export class CommandTransport implements Transport {
  onclose?: () => void
  onmessage?: (message: JSONRPCMessage) => void
  /** Why the process is gone, once it is. */
  failure: SourceError | undefined
  private child: ChildProcessWithoutNullStreams | undefined
  private ended: Promise<void> | undefined
  private stderrTail = ''

  constructor(
    private readonly location: Extract<SourceLocation, { type: 'command' }>,
    private readonly auth: Pick<UpstreamAuth, 'env' | 'secrets'>,
    private readonly limit: SizeLimit,
  ) {}

  async start(): Promise<void> {
    const { command, args, cwd, env } = this.location
    const filled = args.map((arg) =>
      expandVariables(arg, ({ written, name, fallback }) => {
        // A reference with a fallback is a shell's own.
        const secret = fallback === undefined ? getOwn(this.auth.env, name) : undefined
        return secret ?? written
      }),
    )
    try {
      const child = spawn(command, filled, {
        cwd,
        env: { ...getDefaultEnvironment(), ...env, ...this.auth.env },
        detached: HAS_GROUPS,
        windowsHide: true,
      })
      watchGroup(child)
      await once(child, 'spawn')
      this.attach(child)
    } catch (error) {
      const why = this.whyNotStarted(error)
      throw new SourceError('unreachable', `The command ${command} could not be started: ${why}.`, 'unsent')
    }
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.child?.stdin.write(`${stringifyExact(message)}\n`)
  }

  /** Closes its input, then asks it to end, then ends it. */
  async close(): Promise<void> {
    const { child } = this
    if (!child) return
    child.stdin.end()
    const timers = [
      setTimeout(signalGroup, TERMINATE_AFTER_MS, child, 'SIGTERM'),
      setTimeout(signalGroup, KILL_AFTER_MS, child, 'SIGKILL'),
    ]
    await this.ended
    timers.forEach(clearTimeout)
  }

  /** The end of what the command wrote to stderr. */
  lastStderr(): string {
    const lines = redactText(this.stderrTail, this.auth.secrets).split('\n')
    const useful = lines.filter((line) => !/^\s+at |^Node\.js v/.test(line))
    return useful.join(' ').replace(/\s+/g, ' ').trim().slice(-SHOWN_STDERR)
  }

  private attach(child: ChildProcessWithoutNullStreams): void {
    const reader = new LineReader(this.limit.bytes)
    this.child = child
    for (const emitter of [child, child.stdin, child.stdout, child.stderr]) emitter.on('error', () => {})
    child.stdout.on('data', (chunk: Buffer) => this.read(reader, chunk))
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.stderrTail = (this.stderrTail + text).slice(-KEPT_STDERR)
    })
    // A process that left the group could hold the pipes open for ever.
    child.once('exit', () =>
      setTimeout(() => {
        child.stdout.destroy()
        child.stderr.destroy()
      }, DRAIN_MS).unref(),
    )
    this.ended = new Promise((resolve) => {
      child.once('close', (code, signal) => {
        const how = signal ? `was ended by ${signal}` : `exited with code ${code}`
        this.failure ??= new SourceError('unreachable', `The server's process ${how}.`, 'unknown', {
          stderr: this.lastStderr(),
        })
        this.onclose?.()
        resolve()
      })
    })
  }

  private read(reader: LineReader, chunk: Buffer): void {
    if (this.failure) return
    const lines = reader.read(chunk)
    if (!lines) {
      this.failure = new SourceError('not_understood', tooLarge(this.limit).message)
      return void this.close()
    }
    for (const line of lines) {
      const message = messageIn(line)
      if (message) this.onmessage?.(message)
    }
  }

  private whyNotStarted(error: unknown): string {
    const { command, cwd } = this.location
    const { code } = error as NodeJS.ErrnoException
    if (!existsSync(cwd)) return `its folder ${cwd} does not exist`
    if (code === 'EACCES') return 'it is not executable'
    if (code !== 'ENOENT') return code ?? messageOf(error)
    return /\s/.test(command) ? 'it was not found. Give its arguments apart from it' : 'it was not found'
  }
}

/** Undefined for a line that is no message: many servers log to stdout. */
function messageIn(line: string): JSONRPCMessage | undefined {
  try {
    return deserializeMessage(markReply(line))
  } catch {
    return undefined
  }
}
