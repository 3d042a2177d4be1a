import { randomBytes } from 'node:crypto'
import type { CallToolResult } from '@modelcontextprotocol/server'
import {
  type Clock,
  cancelled,
  type JsonObject,
  type Signal,
  type Source,
  ToolprismError,
} from '@toolprism/catalog'
import type { Store, StoredResult } from '@toolprism/catalog/store'
import { ContentAccess, parseArguments } from '@toolprism/views'
import { z } from 'zod'
import type { Settings } from '../../config/settings.ts'
import type { CallContext } from '../../request-context.ts'
import type { Capacity } from '../../workers/capacity.ts'
import { type Block, noteBlocks, resourceBlock, textBlock } from './blocks.ts'
import type { ReadOptions } from './excerpt.ts'
import { withLimitOf } from './result-limit.ts'
import type { ResultLinks } from './result-links.ts'
import { runShaping } from './run-shaping.ts'
import { parseSelect } from './select/parse-select.ts'
import { EXCERPT_JOB } from './shape-reply.ts'
import { dataBlock, type KeptNote, roomForText } from './show-text.ts'
import { asBytes } from './whole-reply.ts'

const LIFE_MS = 600_000
/** Starts the id of a result that is bytes and not text. */
const FILE_PREFIX = 'file-'
const RESOURCES_PREFIX = 'resources:'
const MIN_FILE_PART_BYTES = 300
const NOT_KEPT =
  'The whole reply could not be kept: it is larger than --result-store, or the database cannot be written. Ask the API for less.'

const readResultArguments = z.strictObject({
  id: z
    .string('must be the id from the note about a cut result. For a link, give uri instead')
    .regex(/^[\w-]{1,64}$/, 'must be the id from the note about a cut result'),
  select: z.string().max(2000).optional(),
  offset: z.coerce.number().int().min(0).optional(),
})

type ReadArguments = ReadOptions & { id: string }

export function isStoredFile({ id }: StoredResult): boolean {
  return id.startsWith(FILE_PREFIX)
}

/** A resource is kept under this in place of a tool's name. */
export function keptNameOfResources({ name }: Source): string {
  return RESOURCES_PREFIX + name
}

/** Keeps the whole of the replies that were cut, and reads them again. */
export class ResultStore {
  constructor(
    private readonly results: Store['results'],
    private readonly links: ResultLinks,
    private readonly capacity: Capacity,
    private readonly settings: Pick<Settings, 'resultStore' | 'maxBinary' | 'timeout'>,
    private readonly clock: Clock,
  ) {}

  /** Keeps a reply, and gives the note that says what is left out of it and how to read that. */
  async keepWithNote(kept: KeptNote, tool: string, context: CallContext): Promise<Block> {
    const stored = await this.keep(kept, tool, context)
    const advice = stored ? await this.adviceOn(stored, kept, context) : NOT_KEPT
    return textBlock(`${kept.note} ${advice}`, kept.role)
  }

  /** What `read_result` answers. Another caller's result answers as one that has expired. */
  async read(request: JsonObject, context: CallContext, signal: Signal): Promise<CallToolResult> {
    const { thread, replies } = this.capacity
    const callerId = context.caller.principal.id
    const { id, ...options } = parseArguments(readResultArguments, request)
    await thread.run(callerId, () => options.select && parseSelect(options.select))
    const stored = await this.results.get(id)
    if (stored?.principalId !== callerId || !hasToolsOf(stored, context)) throw noSuchResult()
    if (isStoredFile(stored) && options.select)
      throw new ToolprismError('invalid', 'This result is a file. Read it by offset, without select.')

    const room = replies.roomFor(callerId)
    try {
      await room.take(stored.size, signal, this.settings.timeout)
      const body = await this.wholeBody(stored, signal)
      if (isStoredFile(stored))
        return await thread.run(callerId, () => this.filePart(stored, body, options, context))
      return await this.textPart(
        stored,
        body,
        options,
        withLimitOf(sourceOf(stored, context), context),
        signal,
      )
    } finally {
      room.close()
    }
  }

  /** The stored bytes, a part at a time and in the owner's turns. It throws if they are removed meanwhile. */
  async *partsOf({ id, size, principalId }: StoredResult): AsyncGenerator<Buffer> {
    for (let position = 0, read = 0; read < size; position++) {
      await this.capacity.thread.turnFor(principalId)
      const part = await this.results.part(id, position)
      if (!part) throw noSuchResult()
      read += part.length
      yield part
    }
  }

  private async wholeBody(stored: StoredResult, signal: Signal): Promise<Buffer> {
    const body = Buffer.alloc(stored.size)
    let filled = 0
    for await (const part of this.partsOf(stored)) {
      if (signal.aborted) throw cancelled()
      filled += part.copy(body, filled)
    }
    return body
  }

  private async textPart(
    { id, mediaType }: StoredResult,
    text: Buffer,
    options: ReadOptions,
    context: CallContext,
    signal: Signal,
  ): Promise<CallToolResult> {
    const { select } = options
    const room = roomForText(context.plan.resultLimit, select, context.baseUrl)
    const work = { callerId: context.caller.principal.id, signal, select, bytes: text.length }
    const part = await runShaping(EXCERPT_JOB, { text, mediaType, options, room }, work, this.capacity)
    const note = part.omission ? `${part.omission.trim()} ${howToRead({ id, ...part.next }, context)}` : ''
    return { content: [dataBlock(part, mediaType), ...noteBlocks(note)] }
  }

  private filePart(
    { id, tool, mediaType }: StoredResult,
    body: Buffer,
    { offset = 0 }: ReadOptions,
    context: CallContext,
  ): CallToolResult {
    // With a multiple of three bytes in each part, their base64 can be joined too.
    const partBytes = Math.floor(Math.max(this.settings.maxBinary, MIN_FILE_PART_BYTES) / 3) * 3
    const end = Math.min(body.length, offset + partBytes)
    const part = body.subarray(offset, end)
    // A client would try to show a part of an image, and fail.
    const block = resourceBlock(
      tool.replace(':', '_'),
      part.length === body.length ? mediaType : 'application/octet-stream',
      part,
    )
    if (end >= body.length) return { content: [block] }
    const cut = `Cut: bytes ${offset} to ${end} of ${body.length}.`
    return { content: [block, ...noteBlocks(`${cut} For more, ${readCall({ id, offset: end }, context)}.`)] }
  }

  private async adviceOn(
    stored: StoredResult,
    { reason, next }: KeptNote,
    context: CallContext,
  ): Promise<string> {
    const { id } = stored
    if (context.isReadByPerson) return howToRead({ id }, context)
    if (reason === 'file') {
      const inParts = `It is kept for ten minutes. To read it in parts, ${readCall({ id }, context)}.`
      const link = await this.links.linkTo(stored, context)
      return link ? `${inParts} The whole file is here: ${link}` : inParts
    }
    const prefersLink = reason === 'cut' && context.plan.mode !== 'agent'
    const link = prefersLink ? await this.links.linkTo(stored, context) : undefined
    return link ? `The whole reply is here for ten minutes: ${link}` : howToRead({ id, ...next }, context)
  }

  /** Undefined if it cannot be kept. The call has been made, so its answer is shown all the same. */
  private async keep(kept: KeptNote, tool: string, context: CallContext): Promise<StoredResult | undefined> {
    const body = asBytes(kept.body)
    if (body.length > this.settings.resultStore) return undefined
    const principalId = context.caller.principal.id
    const stored = {
      id: (kept.reason === 'file' ? FILE_PREFIX : '') + randomBytes(12).toString('hex'),
      principalId,
      tool,
      mediaType: kept.mediaType,
      size: body.length,
      expiresAt: this.clock.now() + LIFE_MS,
    }
    try {
      const turn = this.capacity.thread.turnsOf(principalId)
      await this.results.put(stored, body, this.settings.resultStore, turn)
      return stored
    } catch (error) {
      if (error instanceof ToolprismError) return undefined
      throw error
    }
  }
}

/** A script's result is kept under the names of all the tools that it called, with spaces between them. */
function hasToolsOf({ tool }: StoredResult, { plan }: CallContext): boolean {
  if (tool.startsWith(RESOURCES_PREFIX)) {
    const source = plan.selection.catalog.sources.get(tool.slice(RESOURCES_PREFIX.length))
    return source !== undefined && ContentAccess.of(plan).serves(source)
  }
  return tool.split(' ').every((name) => name === '' || plan.selection.tool(name))
}

/** Undefined for the result of a script that called several tools, or none. */
function sourceOf({ tool: name }: StoredResult, { plan }: CallContext): Source | undefined {
  const { catalog } = plan.selection
  if (name.startsWith(RESOURCES_PREFIX)) return catalog.sources.get(name.slice(RESOURCES_PREFIX.length))
  const tool = catalog.tool(name)
  return tool && catalog.sourceOf(tool)
}

function noSuchResult(): ToolprismError {
  return new ToolprismError('not_found', 'There is no such result. Results are kept for ten minutes.')
}

function howToRead(given: ReadArguments, context: CallContext): string {
  if (context.isReadByPerson)
    return `The full response is stored for ten minutes. To read it, run: toolprism call read_result '{"id":"${given.id}"}'`
  return `The whole reply is kept for ten minutes. For more, ${readCall(given, context)}, with any JMESPath select or offset.`
}

/** How the caller's mode calls `read_result`. */
export function readCall(given: ReadArguments | { uri: string }, { plan }: CallContext): string {
  if (plan.mode === 'code') return `in a script, call('read_result', ${JSON.stringify(given)})`
  if (plan.mode !== 'agent') return `call the tool read_result with ${JSON.stringify(given)}`
  return `use call_tool ${JSON.stringify({ name: 'read_result', arguments: given })}`
}
