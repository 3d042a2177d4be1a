/** Bounds on what a server's own messages can make the gateway send. */

import type { Progress, Transport } from '@modelcontextprotocol/client'

const BURST = 100
const PER_SECOND = 10
const MAX_ID_LENGTH = 1000

interface Timer {
  now(): number
}

/** A token bucket. The function that it returns says whether one more message may pass. */
function allowance(timer: Timer): () => boolean {
  let tokens = BURST
  let filledAt = timer.now()
  return () => {
    const now = timer.now()
    tokens = Math.min(BURST, tokens + ((now - filledAt) / 1000) * PER_SECOND)
    filledAt = now
    if (tokens < 1) return false
    tokens--
    return true
  }
}

/** A server that sends too many requests, such as `ping`, or does not take their answers, gets none to the surplus. */
export function limitAnswers(transport: Pick<Transport, 'send'>, timer: Timer = performance): void {
  const send = transport.send.bind(transport)
  const mayPass = allowance(timer)
  let unsent = 0
  transport.send = async (message, options) => {
    if ('method' in message) return send(message, options)
    if (unsent >= BURST || String(message.id).length > MAX_ID_LENGTH || !mayPass()) return
    unsent++
    await send(message, options).finally(() => unsent--)
  }
}

/** For one call. It also bounds what is kept for a client that does not read. */
export function limitProgress(
  passOn: (progress: Progress) => void,
  timer: Timer = performance,
): (progress: Progress) => void {
  const mayPass = allowance(timer)
  return (progress) => {
    if (mayPass()) passOn(progress)
  }
}
