/** The test of the guides is slow. These tiny pages show that it fails when a page is wrong. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { blocksOf, follow } from './guides/follow-guide.ts'

const block = (language, text) => `\`\`\`${language}\n${text}\n\`\`\`\n`
const sh = (commands) => block('sh', commands)
const output = (lines) => block('text output', lines)
const terminal = (commands) => block('sh terminal=server', commands)

async function followPage(blocks) {
  const folder = mkdtempSync(join(tmpdir(), 'toolprism-page-'))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  const page = join(folder, 'page.md')
  writeFileSync(page, blocks.join('\n'))
  return follow(blocksOf(page, { YOUR_NAME: 'ada' }), { cwd: folder, env: process.env, scratch: folder })
}

test('a true page passes', async () => {
  const run = await followPage([
    block('text file=name.txt', 'YOUR_NAME'),
    terminal('echo ready; cat'),
    output('ready'),
    sh('NAME=$(cat name.txt)\necho "$NAME has 21    tools" >&2\necho done'),
    output('ada … 21 tools\ndone'),
  ])
  expect(await run('echo $NAME')).toBe('ada')
})

test.each([
  ['a command that fails', [sh('false\necho done')], 'ended early'],
  ['a failure in a pipe', [sh('false | cat')], 'ended early'],
  ['a wrong output', [sh('echo 21 tools'), output('22 tools')], 'to match'],
  ['the end of a number', [sh('echo 21 tools'), output('1 tools')], 'to match'],
  ['the start of a number', [sh('echo HTTP 401'), output('HTTP 40')], 'to match'],
  ['lines in the wrong order', [sh('echo one; echo two'), output('two\none')], 'to match'],
  ['the output of an earlier block', [sh('echo one'), sh('echo two'), output('one')], 'to match'],
  ['a wrong output of a terminal', [terminal('echo stopped'), output('ready')], 'ended early'],
  ['a server that stops', [terminal('echo ready; false'), output('ready'), sh('sleep 1')], '"server" ended'],
  ['a block of an unknown kind', [block('bash', 'true')], 'cannot be followed'],
  ['an address that is not replaced', [sh('echo tools.example.com')], 'does not replace'],
])('a page with %s fails', async (_, blocks, message) => {
  await expect(followPage(blocks)).rejects.toThrow(message)
})
