/** The user of a 2025 client. The call's request stays open while they think. */

import { randomUUID } from 'node:crypto'
import type { ElicitResult } from '@modelcontextprotocol/server'
import type { Store } from '@toolprism/catalog/store'
import type { Answers, ClientUser, Question, QuestionMode, QuestionRound } from '@toolprism/views'
import { type FormCall, showOnStream } from './form-call.ts'
import type { OpenQuestions } from './open-questions.ts'

/** A row holds one question, so the name of its answer is always this. */
export const ONLY_ANSWER = 'answer'

export class StreamUser implements ClientUser {
  readonly modes: readonly QuestionMode[]

  constructor(
    private readonly call: FormCall,
    private readonly open: OpenQuestions,
    private readonly store: Store['questions'],
  ) {
    this.modes = call.request.modes
  }

  async ask({ questions, tool }: QuestionRound, signal: AbortSignal): Promise<Answers> {
    const answers: [string, ElicitResult][] = []
    for (const [name, question] of Object.entries(questions))
      answers.push([name, await this.askOne(question, tool, signal)])
    return Object.fromEntries(answers)
  }

  /** A client's error, and an answer that is not valid, count as a cancelled form. */
  private async askOne(
    question: Question,
    tool: string | undefined,
    signal: AbortSignal,
  ): Promise<ElicitResult> {
    const secret = await this.open.add(this.call, { tool, resume: undefined })
    const params =
      question.mode === 'url'
        ? { ...question, elicitationId: question.elicitationId ?? randomUUID() }
        : question
    const withdraw = await showOnStream(this.call, 'question', secret, params)
    try {
      return (await this.open.takeAnswer(secret, signal))[ONLY_ANSWER] ?? { action: 'cancel' }
    } catch (error) {
      await withdraw()
      throw error
    } finally {
      await this.store.remove(secret)
    }
  }
}
