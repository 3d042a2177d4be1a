/**
 * The steps that a request takes before its route, such as the Origin check and the sign-in. MCP messages skip the app's
 * router and its chain of middleware, which would add a tenth to a call. So one list of steps serves both.
 */

import type { Hono, MiddlewareHandler } from 'hono'
import type { Env, HttpContext } from './context.ts'

/** Throws to refuse a request. If it returns a response, that is the answer. */
type Step = (c: HttpContext) => Response | undefined | void | Promise<void>

/** A route pattern that may match a path under `/mcp`. */
const MAY_MATCH_MCP = /^\/(?:\*|:|mcp\b)/

export class SharedSteps {
  private readonly steps = new Map<unknown, Step>()

  constructor(private readonly app: Hono<Env>) {}

  /** The step runs for every message, and before the routes that are added to the app after it. */
  use(step: Step): void {
    const middleware: MiddlewareHandler<Env> = async (c, next) => (await step(c)) ?? next()
    this.steps.set(middleware, step)
    this.app.use(middleware)
  }

  /** The handler of messages. Call this last: it throws if the app has middleware that messages would skip. */
  before(answer: (c: HttpContext) => Promise<Response>): (c: HttpContext) => Promise<Response> {
    for (const { method, path, handler } of this.app.routes) {
      const takesNext = handler.length > 1
      const coversMessages = (method === 'ALL' || method === 'POST') && MAY_MATCH_MCP.test(path)
      if (takesNext && coversMessages && !this.steps.has(handler))
        throw new Error(`MCP messages would skip the middleware on ${path}. Add it as a shared step.`)
    }
    const steps = [...this.steps.values()]
    return async (c) => {
      for (const step of steps) {
        const response = await step(c)
        if (response) return response
      }
      return answer(c)
    }
  }
}
