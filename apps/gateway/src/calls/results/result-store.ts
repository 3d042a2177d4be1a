import { randomBytes } from 'node:crypto'
import type { CallToolResult } from '@modelcontextprotocol/server'
import {
  type Clock,
  formatSize,
  JSON_MEDIA,
  type JsonObject,
  shorten,
  ToolprismError,
} from '@toolprism/catalog'
import type { Store, StoredResult } from '@toolprism/catalog/store'
import { parseArguments } from '@toolprism/views'
import { z } from 'zod'
import type { Settings } from '../../config/settings.ts'
import type { CallContext } from '../../request-context.ts'
import { type Block, noteBlocks, resourceBlock, textBlock } from './blocks.ts'
import { boundedExcerpt } from './bounded-excerpt.ts'
import type { Excerpt, ReadOptions, TextForm } from './excerpt.ts'
import type { ResultLinks } from './result-links.ts'
import { parseSelect } from './select/parse-select.ts'

const LIFE_MS = 600_000
/** Room for the note about a cut: its counts and its link. */
export const NOTE_BYTES = 600
/** Starts the id of a result that is bytes and not text. */
const FILE_PREFIX = 'file-'
const MIN_FILE_PART_BYTES = 300
const NOT_KEPT = 'The whole reply could not be kept (--result-store). Ask the API for less.'

const readResultArguments = z.strictObject({
  id: z.string().regex(/^[\w-]{1,64}$/, 'must be the id from the note about a cut result'),
  select: z.string().max(2000).optional(),
  offset: z.coerce.number().int().min(0).optional(),
})

/** A text to be shown, with what goes before and after it. */
export interface TextResult {
  tool: string
  text: string
  mediaType: string
  lead?: string | undefined
  notes?: string[]
  select?: string | undefined
  /** How much of the result limit other blocks take. */
  usedBytes?: number
}

type ReadArguments = ReadOptions & { id: string }
type WholeReply = Pick<StoredResult, 'tool' | 'mediaType' | 'body'>

export function isStoredFile({ id }: StoredResult): boolean {
  return id.startsWith(FILE_PREFIX)
}

/** Shows replies within the result limit, and keeps the whole of those that it cuts. */
export class ResultStore {
  constructor(
    private readonly results: Store['results'],
    private readonly links: ResultLinks,
    private readonly settings: Pick<Settings, 'resultStore' | 'maxBinary'>,
    private readonly clock: Clock,
  ) {}

  async show(reply: TextResult, context: CallContext): Promise<CallToolResult> {
    const { text, mediaType, lead = '', notes = [], select, usedBytes = 0 } = reply
    const { resultLimit } = context.plan
    const form = formOf(mediaType)
    const note = shorten(notes.join('\n'), Math.floor(resultLimit / 12))
    const room = resultLimit - usedBytes - Buffer.byteLength(lead + note)
    if (!select && Buffer.byteLength(text) <= room) {
      return { content: [dataBlock({ text: lead + text }, form), ...noteBlocks(note)] }
    }

    let part: Excerpt
    try {
      part = await boundedExcerpt(text, { select }, roomForText(room, select, context), form)
    } catch (error) {
      if (!(error instanceof ToolprismError)) throw error
      return this.failedSelect(error, reply, context)
    }
    const cutNote = part.omission ? await this.keepText(reply, part, context) : ''
    return { content: [dataBlock({ ...part, text: lead + part.text }, form), ...noteBlocks(note, cutNote)] }
  }

  /** Keeps a text, and gives the note that says what is left out of it and how to read that. */
  async keepText(
    { tool, mediaType, text }: TextResult,
    { omission = '', next }: Pick<Excerpt, 'omission' | 'next'>,
    context: CallContext,
  ): Promise<string> {
    const cut = omission.trim()
    const stored = await this.keep({ tool, mediaType, body: Buffer.from(text) }, context)
    if (!stored) return `${cut} ${NOT_KEPT}`
    const link = context.plan.mode === 'agent' ? undefined : await this.links.linkTo(stored, context)
    if (link) return `${cut} The whole reply is here for ten minutes: ${link}`
    return `${cut} ${howToRead({ id: stored.id, ...next }, context)}`
  }

  /** A note in place of bytes that are too many for a result, or undefined if they fit. */
  async keepIfLarge(file: WholeReply, context: CallContext): Promise<string | undefined> {
    const { maxBinary } = this.settings
    if (file.body.length <= maxBinary) return undefined
    const size = `The reply is ${formatSize(file.body.length)} of ${file.mediaType}, over the limit of ${formatSize(maxBinary)} (--max-binary).`
    const stored = await this.keep(file, context, FILE_PREFIX)
    if (!stored) return `${size} ${NOT_KEPT}`
    const inParts = `${size} It is kept for ten minutes. To read it in parts, ${readCall({ id: stored.id }, context)}.`
    const link = await this.links.linkTo(stored, context)
    return link ? `${inParts} The whole file is here: ${link}` : inParts
  }

  /** What `read_result` answers. Another caller's result answers as one that has expired. */
  async read(request: JsonObject, context: CallContext): Promise<CallToolResult> {
    const { id, ...options } = parseArguments(readResultArguments, request)
    if (options.select) parseSelect(options.select)
    const stored = await this.results.get(id)
    if (stored?.principalId !== context.caller.principal.id || !context.plan.selection.tool(stored.tool)) {
      throw new ToolprismError('not_found', 'There is no such result. Results are kept for ten minutes.')
    }
    if (isStoredFile(stored)) return this.readFilePart(stored, options, context)

    const form = formOf(stored.mediaType)
    const room = roomForText(context.plan.resultLimit, options.select, context)
    const part = await boundedExcerpt(stored.body.toString(), options, room, form)
    const note = part.omission ? `${part.omission.trim()} ${howToRead({ id, ...part.next }, context)}` : ''
    return { content: [dataBlock(part, form), ...noteBlocks(note)] }
  }

  private readFilePart(
    { id, tool, mediaType, body }: StoredResult,
    { select, offset = 0 }: ReadOptions,
    context: CallContext,
  ): CallToolResult {
    if (select)
      throw new ToolprismError('invalid', 'This result is a file. Read it by offset, without select.')
    // With a multiple of three bytes in each part, their base64 can be joined too.
    const partBytes = Math.floor(Math.max(this.settings.maxBinary, MIN_FILE_PART_BYTES) / 3) * 3
    const end = Math.min(body.length, offset + partBytes)
    const part = body.subarray(offset, end)
    // A client would try to show a part of an image, and fail.
    const block = resourceBlock(
      tool,
      part.length === body.length ? mediaType : 'application/octet-stream',
      part,
    )
    if (end >= body.length) return { content: [block] }
    const cut = `Cut: bytes ${offset} to ${end} of ${body.length}.`
    return { content: [block, ...noteBlocks(`${cut} For more, ${readCall({ id, offset: end }, context)}.`)] }
  }

  private async failedSelect(
    error: ToolprismError,
    reply: TextResult,
    context: CallContext,
  ): Promise<CallToolResult> {
    const { tool, mediaType, text } = reply
    const stored = await this.keep({ tool, mediaType, body: Buffer.from(text) }, context)
    const advice = stored ? howToRead({ id: stored.id }, context) : NOT_KEPT
    return { content: noteBlocks(`${error.message} The call itself succeeded. ${advice}`), isError: true }
  }

  /** Undefined if it cannot be kept. The call has been made, so its answer is shown all the same. */
  private async keep(
    reply: WholeReply,
    context: CallContext,
    idPrefix = '',
  ): Promise<StoredResult | undefined> {
    if (reply.body.length > this.settings.resultStore) return undefined
    const stored = {
      ...reply,
      id: idPrefix + randomBytes(12).toString('hex'),
      principalId: context.caller.principal.id,
      expiresAt: this.clock.now() + LIFE_MS,
    }
    try {
      await this.results.put(stored, this.settings.resultStore)
      return stored
    } catch (error) {
      if (error instanceof ToolprismError) return undefined
      throw error
    }
  }
}

function formOf(mediaType: string): TextForm {
  return JSON_MEDIA.test(mediaType) ? 'json' : 'text'
}

function dataBlock({ text, isRewritten }: Excerpt, form: TextForm): Block {
  return textBlock(text, isRewritten || form === 'json' ? 'line' : 'verbatim')
}

function roomForText(room: number, select: string | undefined, context: CallContext): number {
  return Math.max(
    100,
    room - NOTE_BYTES - Buffer.byteLength(JSON.stringify(select ?? '') + (context.baseUrl ?? '')),
  )
}

function howToRead(given: ReadArguments, context: CallContext): string {
  return `The whole reply is kept for ten minutes. For more, ${readCall(given, context)}, with any JMESPath select or offset.`
}

function readCall(given: ReadArguments, { plan }: CallContext): string {
  if (plan.mode !== 'agent') return `call the tool read_result with ${JSON.stringify(given)}`
  return `use call_tool ${JSON.stringify({ name: 'read_result', arguments: given })}`
}
