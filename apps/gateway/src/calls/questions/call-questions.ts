/** Puts a server's questions to the user of one call, or says in the result why it cannot. */

import { setTimeout as sleep } from 'node:timers/promises'
import type { CallToolResult, ElicitResult } from '@modelcontextprotocol/server'
import {
  asAbortSignal,
  asObject,
  asString,
  type JsonObject,
  mapValues,
  type Signal,
  shorten,
  ToolprismError,
} from '@toolprism/catalog'
import type { Answers, QuestionMode, RoundInput } from '@toolprism/views'
import type { Settings } from '../../config/settings.ts'
import {
  type Asker,
  InputNeededError,
  type NeededInput,
  type Obstacle,
} from '../../mcp-client/input-needed.ts'
import type { SourceCall, WaitForUser } from '../call.ts'
import { neededTool } from './still-allowed.ts'

/** Before a request is repeated for a server that asked for nothing, which it does when it is busy. */
const BUSY_MS = 250
const MAX_LINK_LENGTH = 2000

export interface QuestionParts {
  settings: Pick<Settings, 'maxQuestions' | 'maxQuestion'>
  waitForUser: WaitForUser
  onNote(note: string): void
}

export class CallQuestions implements Asker {
  readonly modes: readonly QuestionMode[]
  input: RoundInput | undefined
  /** Whether the server has worked on an earlier round of the call, also through another replica. */
  hasBegun: boolean
  private open = 0
  private asked = 0
  private lastRound: Promise<unknown> = Promise.resolve()
  /** Once a question has gone unanswered, nobody is there for the next. */
  private failure: ToolprismError | undefined
  private hasShownLinks = false

  constructor(
    private readonly call: SourceCall,
    private readonly parts: QuestionParts,
  ) {
    this.modes = call.user?.modes ?? []
    this.input = call.user?.given
    this.hasBegun = this.input !== undefined
  }

  get isAsking(): boolean {
    return this.open > 0
  }

  /** Sends the request until the server has all the input that it needs. */
  async inRounds<Result>(send: () => Promise<Result>, signal: Signal): Promise<Result | CallToolResult> {
    for (;;) {
      try {
        return await send()
      } catch (error) {
        if (!(error instanceof InputNeededError)) throw error
        this.hasBegun ||= error.needed.resume !== undefined
        const problem = await this.prepareNextRound(error.needed, asAbortSignal(signal))
        if (problem) return { isError: true, content: [{ type: 'text', text: problem }] }
      }
    }
  }

  async ask(params: unknown, signal: AbortSignal): Promise<ElicitResult | undefined> {
    try {
      return (await this.askUser({ question: params }, undefined, signal)).question
    } catch (error) {
      if (error instanceof ToolprismError) this.parts.onNote(this.unanswered(error.message))
      else if (!signal.aborted) throw error
      return undefined
    }
  }

  explain(obstacle: Obstacle): void {
    this.parts.onNote(this.describe(obstacle))
  }

  /** Gives the reason if the call cannot go on. */
  private async prepareNextRound(needed: NeededInput, signal: AbortSignal): Promise<string | undefined> {
    const { questions, resume, obstacle } = needed
    const stopped = (reason: string): string =>
      [`The call was not finished. ${reason}`, ...(resume ? [] : linksIn(questions, this.addressee))].join(
        '\n',
      )
    if (obstacle) return stopped(this.describe(obstacle))
    if (!resume && this.hasShownLinks) return stopped('Repeat it when your user has finished at the link.')
    let answers: Answers
    try {
      answers = await this.askUser(questions, resume, signal)
    } catch (error) {
      if (signal.aborted || !(error instanceof ToolprismError)) throw error
      return stopped(this.unanswered(error.message))
    }
    if (resume) {
      const inputResponses = { ...resume.inputResponses, ...answers }
      const isBusy = Object.keys(inputResponses).length + Object.keys(questions).length === 0
      if (isBusy) await sleep(BUSY_MS, undefined, { signal })
      this.input = { ...resume, inputResponses }
      return undefined
    }
    this.hasShownLinks = true
    const hasAgreed = Object.keys(questions).every((name) => answers[name]?.action === 'accept')
    return hasAgreed ? undefined : 'The call was not finished: your user did not open the link that it needs.'
  }

  private async askUser(
    asked: JsonObject,
    resume: RoundInput | undefined,
    signal: AbortSignal,
  ): Promise<Answers> {
    const { user, source } = this.call
    const { maxQuestions, maxQuestion } = this.parts.settings
    const count = Object.keys(asked).length
    this.asked += Math.max(1, count)
    if (this.asked > maxQuestions)
      throw new ToolprismError('too_large', `a call may ask ${maxQuestions} questions (--max-questions).`)
    if (count === 0) return {}
    // It needs the SDK's server, which a single command does not load otherwise.
    const { shownQuestion } = await import('./shown-question.ts')
    const questions = mapValues(asked, (params) => shownQuestion(params, source.name, maxQuestion))
    const unshown = Object.values(questions).find(({ mode }) => !this.modes.includes(mode))
    if (!user || unshown) throw new ToolprismError('invalid', this.clientProblem(unshown?.mode))

    const round = { questions, resume, tool: neededTool(this.call) }
    this.open++
    const answering = this.lastRound.then(() => {
      signal.throwIfAborted()
      if (this.failure) throw this.failure
      return this.parts.waitForUser(() => user.ask(round, signal), signal)
    })
    this.lastRound = answering.catch((error) => {
      if (error instanceof ToolprismError) this.failure = error
    })
    return answering.finally(() => {
      this.open--
    })
  }

  private describe(obstacle: Obstacle): string {
    const { name } = this.call.source
    const alsoClient = this.modes.length === 0 ? ` Also, ${this.clientProblem()}` : ''
    switch (obstacle) {
      case 'shared':
        return this.unanswered(
          `all callers share its connection, so the question may be anyone's. An admin can run "toolprism configure ${name} --per-caller", or with "--no-elicitation" tell the server not to ask.${alsoClient}`,
        )
      case 'several calls':
        return this.unanswered(
          `several of your calls were running, and it did not say which one asked. Make that call again by itself.${alsoClient}`,
        )
      case 'client':
        return this.unanswered(this.clientProblem())
      case 'turned off':
        return this.unanswered(
          `its questions are turned off. An admin can run "toolprism configure ${name} --unset elicitation".`,
        )
      case 'sampling':
        return `The MCP server ${name} wants to use the client's model (sampling), which the gateway does not offer. For this tool, connect to the server directly.`
    }
  }

  private clientProblem(mode?: QuestionMode): string {
    const { user, context } = this.call
    if (context.script) return 'a script cannot ask. Call the tool outside the script.'
    if (!user)
      return 'the command line, /api and the console cannot ask. Use an MCP client that supports elicitation.'
    const which = mode && this.modes.length > 0 ? `${mode === 'url' ? 'URL' : 'form'} ` : ''
    return `this client did not declare ${which}elicitation. Turn that on in the client, or use one that supports it.`
  }

  /** Whom the server's questions are for, as the reader of the result would say. */
  private get addressee(): string {
    return this.call.context.isReadByPerson ? 'you' : 'your user'
  }

  private unanswered(reason: string): string {
    return `The MCP server ${this.call.source.name} had a question for ${this.addressee}, and got no answer: ${reason}`
  }
}

/** A link that a request waits for can be passed on by the model too. */
function linksIn(questions: JsonObject, addressee: string): string[] {
  const links = Object.values(questions).map((params) => asString(asObject(params).url))
  return links
    .slice(0, 1)
    .map((url) => `The server wants ${addressee} to open ${shorten(url, MAX_LINK_LENGTH)}`)
}
