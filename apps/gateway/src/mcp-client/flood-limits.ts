/** Bounds on what a server's own messages can make the gateway send. */

import type { Progress, Transport } from '@modelcontextprotocol/client'
import PQueue from 'p-queue'

const ANSWERS_AT_ONCE = 4
const MAX_WAITING_ANSWERS = 256
const MAX_ID_LENGTH = 1000
const UNLIMITED_PROGRESS = 100
const PROGRESS_EVERY_MS = 100

/** A server that sends requests, such as `ping`, faster than it takes their answers gets no answer to the surplus. */
export function limitAnswers(transport: Pick<Transport, 'send'>): void {
  const send = transport.send.bind(transport)
  const answers = new PQueue({ concurrency: ANSWERS_AT_ONCE })
  transport.send = async (message, options) => {
    if ('method' in message) return send(message, options)
    if (answers.size >= MAX_WAITING_ANSWERS || String(message.id).length > MAX_ID_LENGTH) return
    await answers.add(() => send(message, options))
  }
}

/** Passes on a call's first notifications of progress, and after them ten a second. */
export function limitProgress(
  passOn: (progress: Progress) => void,
  timer: { now(): number } = performance,
): (progress: Progress) => void {
  let passed = 0
  let lastAt = 0
  return (progress) => {
    if (passed >= UNLIMITED_PROGRESS && timer.now() - lastAt < PROGRESS_EVERY_MS) return
    passed++
    lastAt = timer.now()
    passOn(progress)
  }
}
