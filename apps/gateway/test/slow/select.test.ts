import { expect, test } from 'vitest'
import { twoSources } from '../harness/hosting.ts'
import { sendJson } from '../harness/stand-in.ts'

test('a costly select ends at its time limit, and other requests go on meanwhile', async () => {
  const { box, upstream } = await twoSources()
  const words = Array.from({ length: 300_000 }, (_, at) => String((at * 7919) % 1_000_003))
  upstream.handle = (_, response) => sendJson(response, words)
  const agent = (await box.serve(['--worker-time', '1s'])).mcp('/mcp/agent')
  const select = `${'sort(@)|[*].reverse(@)|'.repeat(70)}[0]`

  let result
  const calling = agent.call('call_tool', { name: 'orchard_list_trees', select }).then((answer) => {
    result = answer
  })
  let longestWait = 0
  while (!result) {
    const startedAt = performance.now()
    await agent.tools()
    longestWait = Math.max(longestWait, performance.now() - startedAt)
    await new Promise((resolve) => setTimeout(resolve, 50))
  }
  await calling
  expect(result).toMatchObject({
    isError: true,
    text: expect.stringMatching(/within 1 s \(--worker-time\).*read_result/),
  })
  expect(longestWait).toBeLessThan(1000)
})
