/** The calls of one script, on the serving thread. Each takes the path of any other call. */

import { setMaxListeners } from 'node:events'
import { cancelled, isObject, isText, type JsonObject, type Tool, ToolprismError } from '@toolprism/catalog'
import { calledTool, findCalledTool, type HostedPlan, isBuiltInName } from '@toolprism/views'
import type { CallContext, RequestContext } from '../../request-context.ts'
import type { Capacity } from '../../workers/capacity.ts'
import { copyInTurns, replaceLargeBytes } from '../../workers/copy-bytes.ts'
import type { Room } from '../../workers/fair-share.ts'
import type { CallReply } from '../call.ts'
import { type Effect, effectOfReply, SentCallError } from '../call-effect.ts'
import type { CallRunner } from '../call-runner.ts'
import { definitionsText } from '../check-call.ts'
import { NotConnectedError } from '../consent/consent-advice.ts'
import { roleOf, textIn } from '../results/blocks.ts'
import type { ResultStore } from '../results/result-store.ts'
import type { ReplyBody } from '../results/whole-reply.ts'
import { briefArguments } from './brief-arguments.ts'
import type { CallAnswer, CallFailure, ScriptCall } from './messages.ts'

export interface Write {
  tool: string
  /** As `briefArguments` gives them. There are none if they could not be read. */
  arguments: string[]
  effect: Effect
  /** What the effect follows from, such as `HTTP 201`. */
  evidence: string
}

interface LastReply extends Pick<ScriptCall, 'tool' | 'page'> {
  reply: CallReply
}

export interface ScriptCallParts {
  /** The caller's view of the revision that is served now. */
  viewOf(request: RequestContext): Promise<HostedPlan>
  runner: CallRunner
  results: ResultStore
  capacity: Capacity
  /** Told of a bug that is reported to the caller in other words. */
  onError(error: unknown): void
}

export class ScriptCalls {
  readonly writes: Write[] = []
  /** The tools whose data the script may hold. */
  readonly tools = new Set<string>()
  /** See `CallReply.sourceNotes`. */
  readonly sourceNotes = new Set<string>()
  /** By source that lacks a grant: what the caller is to do. */
  readonly consentAdvice = new Map<string, string>()
  /** The tools that a call was sent to. */
  readonly sentTo = new Set<string>()
  lastReply: LastReply | undefined
  answered = 0
  private readonly running = new Set<Promise<void>>()
  private readonly stopReads = new AbortController()
  private readonly stopWrites = new AbortController()

  /** `declared` has the names that the script gave as `writes`. */
  constructor(
    private readonly context: CallContext,
    private readonly declared: ReadonlySet<string>,
    private readonly parts: ScriptCallParts,
  ) {
    setMaxListeners(0, this.stopReads.signal, this.stopWrites.signal)
  }

  start(call: ScriptCall, answer: (answer: CallAnswer) => Promise<void>): void {
    const room = this.parts.capacity.replies.roomFor(this.context.caller.principal.id)
    const running = this.answerTo(call, room)
      .then((given) => {
        this.answered++
        return this.stopReads.signal.aborted ? undefined : answer(given)
      })
      .catch(this.parts.onError)
      .finally(() => {
        room.close()
        this.running.delete(running)
      })
    this.running.add(running)
  }

  /** Cancels the reads. Writes that have started may end, so that their outcome is known. */
  async finish(): Promise<void> {
    this.stopReads.abort()
    await Promise.all(this.running)
  }

  cancel(): void {
    this.stopReads.abort()
    this.stopWrites.abort()
  }

  private async answerTo(call: ScriptCall, room: Room): Promise<CallAnswer> {
    const { id, tool: name, page } = call
    const { capacity, runner, viewOf } = this.parts
    let write: Write | undefined
    let tool: Tool | undefined
    try {
      await capacity.thread.turnFor(this.context.caller.principal.id)
      const view = await viewOf(this.context)
      write = this.recordIfWrite(name, view)
      const given = await view.host.parseJson(call.arguments)
      if (!isObject(given)) throw new ToolprismError('invalid', 'The arguments must be an object.')
      if (write) write.arguments = briefArguments(given)
      if (name === 'read_result' && !page) return { id, body: await this.readResult(given, view) }

      tool = this.permittedTool(name, view)
      const definition = page === 1 ? await definitionOf(tool, view) : undefined
      const { signal } = write ? this.stopWrites : this.stopReads
      if (signal.aborted) throw cancelled()
      const reply = await runner.execute(
        { tool, arguments: given, signal },
        { ...this.context, plan: view.plan },
        room,
      )
      this.sentTo.add(tool.name)
      if (write) Object.assign(write, { effect: effectOfReply(reply), evidence: evidenceOf(reply) })
      this.remember({ tool: tool.name, page, reply })
      const failure = reply.isError || reply.isIncomplete ? failureOf(name, reply) : undefined
      return { id, body: await this.movable(reply.body), headers: reply.headers, failure, definition }
    } catch (error) {
      if (error instanceof NotConnectedError) {
        this.consentAdvice.set(error.needed.source, error.message)
        return { id, failure: { message: `${name}: ${error.needed.problem}` } }
      }
      if (tool && error instanceof SentCallError) this.sentTo.add(tool.name)
      const status = error instanceof SentCallError ? error.status : undefined
      if (write && error instanceof SentCallError)
        Object.assign(write, { effect: error.effect, evidence: status ? `HTTP ${status}` : 'no answer' })
      if (error instanceof ToolprismError)
        return {
          id,
          failure: { message: `${name}: ${error.message}`, status, retryAfter: error.retryAfterSeconds },
        }
      this.parts.onError(error)
      return { id, failure: { message: `${name}: The gateway had an internal error.` } }
    }
  }

  /** A write whose tool has left the view since the script began is listed too. */
  private recordIfWrite(name: string, { plan }: HostedPlan): Write | undefined {
    const tool = calledTool(plan.selection, name) ?? calledTool(this.context.plan.selection, name)
    if (!tool || tool.readOnly) return undefined
    const write: Write = { tool: tool.name, arguments: [], effect: 'failed', evidence: 'not sent' }
    this.writes.push(write)
    return write
  }

  /** The page that ends a list is often empty, and would show nothing of the fields. */
  private remember(latest: LastReply): void {
    const { tool, page = 0, reply } = latest
    const before = this.lastReply
    this.tools.add(tool)
    for (const note of reply.sourceNotes ?? []) this.sourceNotes.add(note)
    const isPoorerPage =
      page > 1 && before?.tool === tool && !reply.isError && reply.bytes < before.reply.bytes / 2
    if (reply.body.type !== 'empty' && !isPoorerPage) this.lastReply = latest
  }

  private permittedTool(name: string, view: HostedPlan): Tool {
    if (isBuiltInName(name) && !view.plan.selection.tool(name)) {
      const advice = 'Find tools before you write the script, and call each by its own name.'
      throw new ToolprismError('invalid', `A script cannot call this. ${advice}`)
    }
    const tool = findCalledTool(view, name)
    if (tool.readOnly || this.declared.has(tool.name)) return tool
    const writes = [...this.declared, tool.name]
    const how = this.context.isReadByPerson
      ? `--writes ${writes.join(',')}`
      : `"writes": ${JSON.stringify(writes)}`
    const advice = `To allow it, run the script with ${how}.`
    throw new ToolprismError('forbidden', `Nothing was sent: this tool may change something. ${advice}`)
  }

  /** A script gets all of a kept reply, where a model gets a part. */
  private async readResult(given: JsonObject, { plan, host }: HostedPlan): Promise<ReplyBody> {
    host.admitDiscovery()
    if ('uri' in given) return this.readResource(given, host)
    const context = { ...this.context, plan: { ...plan, resultLimit: Infinity } }
    const { content } = await this.parts.results.read(given, context, this.stopReads.signal)
    const [block, note] = content
    if (block?.type === 'text')
      return {
        type: 'text',
        mediaType: roleOf(block) === 'line' ? 'application/json' : 'text/plain',
        text: block.text,
      }
    if (!note) return { type: 'mcp', result: { content } }
    throw new ToolprismError('too_large', 'This result is a file of more than --max-binary.')
  }

  private async readResource({ uri, ...others }: JsonObject, host: HostedPlan['host']): Promise<ReplyBody> {
    if (!isText(uri) || Object.keys(others).length > 0)
      throw new ToolprismError(
        'invalid',
        'To read a link, give only uri, as text. A script gets the whole resource.',
      )
    const { content, isError } = await host.ask(
      { method: 'resources/read', uri },
      { signal: this.stopReads.signal },
    )
    if (isError) throw new ToolprismError('upstream', content.map(textIn).join('\n'))
    return { type: 'mcp', result: { content } }
  }

  /** The reply itself stays here, in case the script fails. Large bytes are copied in turns, and the copy moves. */
  private async movable(body: ReplyBody): Promise<ReplyBody> {
    const turn = this.parts.capacity.thread.turnsOf(this.context.caller.principal.id)
    return (await replaceLargeBytes(body, 1, (bytes) => copyInTurns(bytes, turn))) as ReplyBody
  }
}

async function definitionOf(tool: Tool, { plan }: HostedPlan): Promise<CallAnswer['definition']> {
  const { operation, schemas, presets } = await plan.selection.catalog.callable(tool)
  return { operation, definitions: definitionsText(schemas), presets }
}

function evidenceOf({ status, isError }: CallReply): string {
  if (status) return `HTTP ${status}`
  return isError ? 'answered with an error' : 'answered'
}

function failureOf(name: string, { problem, status, headers, isIncomplete, notes }: CallReply): CallFailure {
  const message = `${name}: ${problem ?? (isIncomplete ? notes[0] : 'The tool answered with an error.')}`
  return { message, status, retryAfter: Number(headers?.['retry-after']) || undefined }
}
