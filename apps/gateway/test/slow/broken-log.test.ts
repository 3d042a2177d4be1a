import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { openSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { CLI, sandbox } from '../harness/sandbox.ts'

test.each([
  ['its reader has gone', () => 'pipe'],
  // Like a full disk, a file that is open only for reading fails every write.
  ['it cannot be written', (box) => openSync(box.write('log', ''), 'r')],
])('serve ends on SIGTERM with lines left for a log, when %s', async (_, stderrOf) => {
  const box = sandbox()
  const args = [CLI, 'serve', '--port', '0', '--no-starter', '--data', box.data]
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', stderrOf(box)] })
  onTestFinished(() => child.kill('SIGKILL'))
  let output = ''
  child.stdout.on('data', (text) => {
    output += text
  })
  await expect.poll(() => output, { timeout: 30_000 }).toContain('claude mcp add')
  child.stderr?.destroy()
  child.kill('SIGTERM')
  expect(await once(child, 'exit')).toEqual([0, null])
})
