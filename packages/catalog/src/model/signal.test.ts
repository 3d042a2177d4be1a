import { expect, test, vi } from 'vitest'
import { asAbortSignal, Stopper } from './signal.ts'

test('a Stopper tells its listeners what an AbortController would', () => {
  const eventsOf = (controller, signal) => {
    const events = []
    const listener = (name) => () => events.push([name, signal.aborted, signal.reason])
    const [twice, removed, removedLate] = ['twice', 'removed', 'removed late'].map(listener)
    const remover = () => signal.removeEventListener('abort', removedLate)
    for (const each of [twice, twice, removed, remover, removedLate, listener('last')])
      signal.addEventListener('abort', each)
    signal.removeEventListener('abort', removed)
    signal.throwIfAborted()
    controller.abort('first')
    signal.addEventListener('abort', listener('too late'))
    controller.abort('second')
    expect(() => signal.throwIfAborted()).toThrow('first')
    return events
  }
  const [stopper, controller] = [new Stopper(), new AbortController()]
  expect(eventsOf(stopper, stopper)).toEqual(eventsOf(controller, controller.signal))
})

test('its AbortSignal follows it, whether that is made before or after the abort', () => {
  const [early, late] = [new Stopper(), new Stopper()]
  const joined = AbortSignal.any([asAbortSignal(early)])
  expect(joined.aborted).toBe(false)
  early.abort('gone')
  late.abort()
  expect(joined.reason).toBe('gone')
  expect(asAbortSignal(late).reason.name).toBe('AbortError')
})

test('a listener that throws keeps no other work from stopping, and its error is not lost', () => {
  const stopper = new Stopper()
  const [{ abortSignal }, next] = [stopper, vi.fn()]
  stopper.addEventListener('abort', () => {
    throw new Error('broken')
  })
  stopper.addEventListener('abort', next)
  const later = []
  const queue = vi.spyOn(globalThis, 'queueMicrotask').mockImplementation((work) => later.push(work))
  try {
    stopper.abort()
  } finally {
    queue.mockRestore()
  }
  expect(next).toHaveBeenCalledOnce()
  expect(abortSignal.aborted).toBe(true)
  expect(later[0]).toThrow('broken')
})
