/**
 * Follows a page of the manual as its reader would. The words after a code block's language say what to do with it:
 *
 *   sh                 Run it in the reader's shell. It must succeed.
 *   sh terminal=NAME   Start it in a terminal of its own. What already runs there gets Ctrl-C first.
 *                      It must still be running at the end of the page.
 *   sh docker          Skip it. The job `image` of the CI workflow has a Docker engine, and runs similar commands.
 *   LANG file=NAME     Save it under that name.
 *   text output        The last commands print each of these lines, in this order. `…` stands for any text.
 */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { marked } from 'marked'
import { expect, onTestFinished } from 'vitest'
import { ROOT } from '../harness/sandbox.ts'

/** The first `npm start` may compile the SQLite driver. */
const START_MS = 600_000
const FINISHED = '[the commands have finished]'

/** `values` has what the reader puts in place of the page's examples, such as an address or a token. */
export function blocksOf(page, values) {
  const examples = new RegExp(Object.keys(values).map(escaped).join('|'), 'g')
  const markdown = readFileSync(resolve(ROOT, page), 'utf8').replace(examples, (example) => values[example])
  const blocks = []
  marked.walkTokens(marked.lexer(markdown), ({ type, lang, text }) => {
    if (type !== 'code') return
    const [, kind = lang, name] = lang.split(/[ =]/)
    if (text.includes('example.com'))
      throw new Error(`${page} has an address that the test does not replace:\n${text}`)
    blocks.push({ kind, name, text })
  })
  return blocks
}

const escaped = (text) => text.replace(/[^\w\s]/g, '\\$&')

/** Matches text that has these lines. Columns may be padded differently, but no word or number may be cut. */
export function patternOf(shown) {
  const linePattern = (line) =>
    line
      .split('…')
      .map((part) => escaped(part.trim()).replace(/ +/g, ' +'))
      .join('.*')
      .replace(/^\w/, '\\b$&')
      .replace(/\w$/, '$&\\b')
  return new RegExp(shown.split('\n').map(linePattern).join('[^]*'))
}

/** `typed` has what the reader types when a command asks, by the start of that command. */
export async function follow(blocks, { cwd, env, scratch, typed = {} }) {
  const shell = openTerminal([], { cwd, env })
  const terminals = new Map()
  let last = shell

  async function run(commands) {
    const [script, input] = [join(scratch, 'commands'), join(scratch, 'input')]
    writeFileSync(script, commands)
    writeFileSync(input, Object.entries(typed).find(([start]) => commands.startsWith(start))?.[1] ?? '')
    shell.type(`. '${script}' < '${input}' 2>&1; echo '${FINISHED}'\n`)
    await shell.waitFor(new RegExp(escaped(FINISHED)))
    return shell
  }

  async function start(commands, name) {
    await terminals.get(name)?.interrupt()
    terminals.set(name, openTerminal(['-c', commands], { cwd, env }))
    return terminals.get(name)
  }

  for (const { kind, name, text } of blocks) {
    if (kind === 'sh') last = await run(text)
    else if (kind === 'terminal') last = await start(text, name)
    else if (kind === 'file') writeFileSync(join(cwd, name), `${text}\n`)
    else if (kind === 'output' && last === shell) expect(shell.printed()).toMatch(patternOf(text))
    else if (kind === 'output') await last.waitFor(patternOf(text))
    else if (kind !== 'docker') throw new Error(`A block of the kind "${kind}" cannot be followed.`)
  }
  for (const [name, terminal] of terminals)
    expect(terminal.hasEnded(), `The terminal "${name}" ended:\n${terminal.printed()}`).toBe(false)
  return async (commands) => (await run(commands)).printed().replace(FINISHED, '').trim()
}

/** A shell that ends at the first command that fails. It and all that it started end with the test. */
function openTerminal(args, options) {
  const child = spawn('bash', ['-e', '-o', 'pipefail', ...args], { ...options, detached: true })
  const closed = once(child, 'close')
  let [printed, hasEnded] = ['', false]
  closed.then(() => {
    hasEnded = true
  })
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text) => {
      printed += text
    })

  async function interrupt() {
    child.stdin.end()
    if (!hasEnded) process.kill(-child.pid, 'SIGINT')
    await closed
  }
  onTestFinished(interrupt)

  return {
    interrupt,
    printed: () => printed,
    hasEnded: () => hasEnded,
    type(text) {
      printed = ''
      child.stdin.write(text)
    },
    async waitFor(pattern) {
      await expect.poll(() => hasEnded || pattern.test(printed), { timeout: START_MS }).toBe(true)
      expect(printed, 'The terminal ended early').toMatch(pattern)
    },
  }
}
