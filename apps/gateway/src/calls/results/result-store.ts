import { randomBytes } from 'node:crypto'
import type { CallToolResult } from '@modelcontextprotocol/server'
import { type Clock, formatSize, type JsonObject, shorten, ToolprismError } from '@toolprism/catalog'
import type { Store, StoredResult } from '@toolprism/catalog/store'
import { parseArguments } from '@toolprism/views'
import { z } from 'zod'
import type { Signer } from '../../auth/signer.ts'
import type { Settings } from '../../config/settings.ts'
import type { CallContext } from '../../request-context.ts'
import { type Excerpt, excerpt, type ReadOptions } from './excerpt.ts'
import { checkSelect } from './select.ts'

const LIFE_MS = 600_000
/** Room for the note about a cut: its counts and its link. */
const NOTE_BYTES = 600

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
}

/** Shows replies within the result limit, and keeps the whole of those that it cuts. */
export class ResultStore {
  constructor(
    private readonly results: Store['results'],
    private readonly signer: Signer,
    private readonly settings: Pick<Settings, 'resultStore' | 'noResultLinks' | 'maxBinary'>,
    private readonly clock: Clock,
  ) {}

  async show(
    { tool, text, mediaType, lead = '', notes = [], select }: TextResult,
    context: CallContext,
  ): Promise<CallToolResult> {
    const { resultLimit } = context.plan
    const note = shorten(notes.join('\n'), Math.floor(resultLimit / 12))
    const room = resultLimit - Buffer.byteLength(lead + note)
    if (!select && Buffer.byteLength(text) <= room) return textResult(lead + text, note)

    const part = excerpt(text, { select }, roomForText(room, select, context))
    if (!part.omission) return textResult(lead + part.text, note)
    const id = await this.keep({ tool, mediaType, body: Buffer.from(text) }, context)
    return textResult(
      lead + part.text,
      [note, await this.noteFor(id, part, context)].filter(Boolean).join('\n'),
    )
  }

  /** A text in place of bytes that are too many for a result, or undefined if they fit. */
  async linkIfLarge(
    file: Pick<StoredResult, 'tool' | 'mediaType' | 'body'>,
    context: CallContext,
  ): Promise<string | undefined> {
    const { maxBinary } = this.settings
    if (file.body.length <= maxBinary) return undefined
    const id = this.givesLinks(context) ? await this.keep(file, context) : undefined
    const size = `The reply is ${formatSize(file.body.length)} of ${file.mediaType}, over the limit of ${formatSize(maxBinary)} (--max-binary).`
    return id ? `${size} It is here for ten minutes: ${await this.linkTo(id, context)}` : size
  }

  /** What `read_result` answers. Another caller's result answers as one that has expired. */
  async read(request: JsonObject, context: CallContext): Promise<CallToolResult> {
    const { id, ...options } = parseArguments(readResultArguments, request)
    if (options.select) checkSelect(options.select)
    const stored = await this.results.get(id)
    if (stored?.principalId !== context.caller.principal.id || !context.plan.selection.tool(stored.tool)) {
      throw new ToolprismError('not_found', 'There is no such result. Results are kept for ten minutes.')
    }
    const part = excerpt(
      stored.body.toString(),
      options,
      roomForText(context.plan.resultLimit, options.select, context),
    )
    return textResult(part.text, part.omission ? `${part.omission.trim()} ${howToRead(id, part.next)}` : '')
  }

  async readByLink(token: string): Promise<StoredResult> {
    const id = this.settings.noResultLinks ? undefined : (await this.signer.verify('result', token))?.jti
    const stored = id ? await this.results.get(id) : undefined
    if (!stored)
      throw new ToolprismError('not_found', 'This link has expired. Results are kept for ten minutes.')
    return stored
  }

  /** Undefined if it cannot be kept. The call has been made, so its answer is shown all the same. */
  private async keep(
    result: Pick<StoredResult, 'tool' | 'mediaType' | 'body'>,
    context: CallContext,
  ): Promise<string | undefined> {
    if (result.body.length > this.settings.resultStore) return undefined
    const id = randomBytes(12).toString('hex')
    const stored = {
      ...result,
      id,
      principalId: context.caller.principal.id,
      expiresAt: this.clock.now() + LIFE_MS,
    }
    try {
      await this.results.put(stored, this.settings.resultStore)
      return id
    } catch (error) {
      if (error instanceof ToolprismError) return undefined
      throw error
    }
  }

  private async noteFor(
    id: string | undefined,
    { omission = '', next }: Excerpt,
    context: CallContext,
  ): Promise<string> {
    const cut = omission.trim()
    if (!id) return `${cut} The whole reply could not be kept (--result-store). Ask the API for less.`
    if (context.plan.mode === 'agent') return `${cut} ${howToRead(id, next)}`
    if (this.givesLinks(context))
      return `${cut} The whole reply is here for ten minutes: ${await this.linkTo(id, context)}`
    return `${cut} Ask the API for less, or for ten minutes call the tool read_result with {"id":"${id}"} and a select or offset.`
  }

  private givesLinks(context: CallContext): boolean {
    return !this.settings.noResultLinks && context.baseUrl !== undefined
  }

  private async linkTo(id: string, context: CallContext): Promise<string> {
    const exp = Math.ceil((this.clock.now() + LIFE_MS) / 1000)
    return `${context.baseUrl}/results/${await this.signer.sign('result', { jti: id, exp })}`
  }
}

function roomForText(room: number, select: string | undefined, context: CallContext): number {
  return Math.max(
    100,
    room - NOTE_BYTES - Buffer.byteLength(JSON.stringify(select ?? '') + (context.baseUrl ?? '')),
  )
}

function howToRead(id: string, next: ReadOptions | undefined): string {
  const call = JSON.stringify({ name: 'read_result', arguments: { id, ...next } })
  return `The whole reply is kept for ten minutes. For more, use call_tool ${call}, with any JMESPath select or offset.`
}

export function textResult(text: string, note: string): CallToolResult {
  return {
    content: note
      ? [
          { type: 'text', text },
          { type: 'text', text: note },
        ]
      : [{ type: 'text', text }],
  }
}
