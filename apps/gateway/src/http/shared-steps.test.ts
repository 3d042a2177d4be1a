import { Hono } from 'hono'
import { expect, test } from 'vitest'
import { SharedSteps } from './shared-steps.ts'

const answer = async (c) => c.text('answer')
const middleware = (_c, next) => next()

test('a message takes the same steps as any other request, and a step may answer either', async () => {
  const app = new Hono()
  const steps = new SharedSteps(app)
  const taken = []
  steps.use(() => void taken.push('first'))
  steps.use((c) => (c.req.query('refuse') ? c.text('refused') : undefined))
  steps.use(async () => void taken.push('last'))
  app.all('*', answer)
  for (const each of [app, new Hono().all('*', steps.before(answer))]) {
    expect(await (await each.request('/mcp')).text()).toBe('answer')
    expect(await (await each.request('/mcp?refuse=yes')).text()).toBe('refused')
    expect(taken.splice(0)).toEqual(['first', 'last', 'first'])
  }
})

test.each([
  (app) => app.use(middleware),
  (app) => app.use('/mcp/*', middleware),
  (app) => app.post('/mcp/agent', middleware),
  (app) => app.route('/', new Hono().use(middleware)),
])('middleware that messages would skip is refused: %s', (add) => {
  const app = new Hono().use('/api/*', middleware).get('/mcp/family', middleware)
  const steps = new SharedSteps(app)
  steps.before(answer)
  add(app)
  expect(() => steps.before(answer)).toThrow('would skip')
})
