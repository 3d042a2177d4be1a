/**
 * MCP over a command's stdin and stdout. Unlike the SDK's own stdio transport, this one ends the whole
 * process group, says how the process ended, and never starts a second copy to find out its protocol version.
 */

import type { ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { StringDecoder } from 'node:string_decoder'
import { setTimeout as sleep } from 'node:timers/promises'
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client'
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio'
import { getOwn, messageOf, type SourceLocation, systemCodeOf } from '@toolprism/catalog'
import spawn from 'cross-spawn'
import { expandVariables } from '../config/variables.ts'
import { redactText } from '../credentials/redact.ts'
import type { UpstreamAuth } from '../credentials/upstream-auth.ts'
import { LineReader } from '../upstream/line-reader.ts'
import { type SizeLimit, tooLarge } from '../upstream/read-body.ts'
import { SourceError } from '../upstream/source-error.ts'
import { CommandInput } from './command-input.ts'
import { deliver, messageIn } from './exact-replies.ts'
import type { Intake } from './large-messages.ts'
import { HAS_GROUPS, signalGroup, watchGroup } from './process-groups.ts'
import { isWorthParsing, OutputReader } from './server-output.ts'

const TERMINATE_AFTER_MS = 300
const KILL_AFTER_MS = 2000
const DRAIN_MS = 200
const MAX_DRAIN_MS = 2000
const KEPT_STDERR = 20_000
const SHOWN_STDERR = 400

export class CommandTransport implements Transport {
  onclose?: () => void
  onmessage?: (message: JSONRPCMessage) => void
  /** Why the process is gone, once it is. */
  failure: SourceError | undefined
  private child: ChildProcessWithoutNullStreams | undefined
  private input: CommandInput | undefined
  private readonly output = new OutputReader()
  private ended: Promise<void> | undefined
  private stderrTail = ''

  constructor(
    private readonly location: Extract<SourceLocation, { type: 'command' }>,
    private readonly auth: Pick<UpstreamAuth, 'env' | 'secrets'>,
    private readonly limit: SizeLimit,
    private readonly intake: Intake,
    private readonly onStderr: (text: string) => void,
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
    await this.input?.send(message)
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
    this.input = new CommandInput(child.stdin)
    const decoder = new StringDecoder()
    const allRead = Promise.all([
      this.output.readPipe(child.stdout, (piece) => this.read(reader, piece)),
      this.output.readPipe(child.stderr, (piece) => this.keepStderr(decoder.write(piece))),
    ])
    child.once('exit', () => this.closePipes(child))
    this.ended = new Promise((resolve) => {
      child.once('close', async (code, signal) => {
        await allRead
        this.intake.release()
        const how = signal ? `was ended by ${signal}` : `exited with code ${code}`
        this.failure ??= new SourceError('unreachable', `The server's process ${how}.`, 'unknown', {
          stderr: this.lastStderr(),
        })
        this.onclose?.()
        resolve()
      })
    })
  }

  /** Once what the process wrote has been read. Another that left its group could hold the pipes open for ever. */
  private async closePipes({ stdout, stderr }: ChildProcessWithoutNullStreams): Promise<void> {
    for (let waitedMs = 0; waitedMs < MAX_DRAIN_MS; waitedMs += DRAIN_MS) {
      const before = this.output.piecesRead
      await sleep(DRAIN_MS, undefined, { ref: false })
      if (this.output.piecesRead === before) break
    }
    stdout.destroy()
    stderr.destroy()
  }

  private keepStderr(text: string): void {
    this.onStderr(text)
    this.stderrTail += text
    if (this.stderrTail.length > 2 * KEPT_STDERR) this.stderrTail = this.stderrTail.slice(-KEPT_STDERR)
  }

  private async read(reader: LineReader, chunk: Buffer): Promise<void> {
    if (this.failure) return
    const lines = reader.readBytes(chunk)
    if (!lines) {
      this.failure = new SourceError('not_understood', tooLarge(this.limit).message)
      return void this.close()
    }
    for (const line of lines) {
      const text = await this.intake.finish(line)
      // Many servers log to stdout.
      const message = isWorthParsing(text) && messageIn(text)
      if (message) deliver(this, message)
    }
    await this.intake.grewTo(reader.pendingBytes)
  }

  private whyNotStarted(error: unknown): string {
    const { command, cwd } = this.location
    const code = systemCodeOf(error)
    if (!existsSync(cwd)) return `its folder ${cwd} does not exist`
    if (code === 'EACCES') return 'it is not executable'
    if (code !== 'ENOENT') return code ?? messageOf(error)
    return /\s/.test(command) ? 'it was not found. Give its arguments apart from it' : 'it was not found'
  }
}
