/** The generated pages, and the help texts that they are made of. */
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { marked } from 'marked'
import { expect, test } from 'vitest'
import { runnableCommands } from '../reference/commands-page.ts'
import { describedProgram, referencePages } from '../reference/pages.ts'
import { EXAMPLES } from '../src/cli/examples.ts'
import { wordsOf } from '../src/cli/help.ts'
import { describeApi, ENDPOINT_TOPICS } from '../src/http/api/management-api.ts'
import { ROOT, sandbox } from './harness/sandbox.ts'

/** These run on the host, write a file there, or repair its database. */
const WITHOUT_ENDPOINT = [
  'serve',
  'stdio',
  'secret remove-unreadable',
  'backup',
  'restore',
  'copy-to-postgres',
]

const pages = Object.entries(await referencePages())

test.each(pages)('%s is up to date', (path, text) => {
  const stored = readFileSync(join(ROOT, path), 'utf8').replaceAll('\r\n', '\n')
  expect(stored, `${path} is out of date. Run "npm run reference".`).toBe(text)
})

test.each(pages)('each heading of %s has its own anchor', (_, text) => {
  const headings = text.toLowerCase().match(/(?<=^##+ ).*/gm)
  expect(headings).toEqual([...new Set(headings)])
})

test.each(pages)('no example address in %s becomes a link', (_, text) => {
  expect(marked.parse(text).match(/href="https?:[^"]*/g)).toBeNull()
})

test('every command has an endpoint, and every endpoint names a real command', async () => {
  const commands = new Map(runnableCommands(await describedProgram()).map((each) => [wordsOf(each), each]))
  const named = Object.values(ENDPOINT_TOPICS)
    .flat()
    .flatMap(({ command }) => (command ? [command.split(/ (?=--)/)] : []))
  for (const [words, flag = '--data'] of named)
    expect(
      commands.get(words)?.options.map(({ long }) => long),
      words,
    ).toContain(flag)
  expect([...commands.keys()].filter((words) => !named.some(([name]) => name === words))).toEqual(
    WITHOUT_ENDPOINT,
  )
})

test('every input of the API has a description', async () => {
  const { paths } = await describeApi('')
  for (const operation of Object.values(paths).flatMap(Object.values)) {
    const body = operation.requestBody?.content['application/json'].schema.properties ?? {}
    const inputs = [...operation.parameters.map((each) => [each.name, each]), ...Object.entries(body)]
    for (const [name, input] of inputs)
      expect(JSON.stringify(input), `${operation.operationId}: ${name}`).toContain('"description":')
  }
})

test('the inputs suit client generators: flags are booleans, and no pattern has a Unicode class', async () => {
  const { paths } = await describeApi('')
  const { parameters } = paths['/api/rules/{name}'].delete
  expect(parameters.find(({ name }) => name === 'dryRun').schema.type).toBe('boolean')
  expect(JSON.stringify(paths)).not.toContain('\\p{')
})

test.each([
  ['call', '--max-result', 'no limit'],
  ['run', '--max-result', 'no limit'],
  ['prompt', '--max-result', 'no limit'],
  ['read', '--max-binary', 'no limit'],
  ['stdio', '--max-result', '20000'],
  ['usage', '--limit', '1000'],
  ['log calls', '--limit', '50'],
])('the help of %s gives the default of %s that this command uses', async (words, flag, expected) => {
  const { options } = runnableCommands(await describedProgram()).find((each) => wordsOf(each) === words)
  expect(options.find(({ long }) => long === flag).description).toContain(`(default: ${expected}`)
})

test.each(Object.entries(EXAMPLES))('the examples of %s are valid command lines', async (words, examples) => {
  const lines = [...examples.matchAll(/^(?!#).*?toolprism (.*)$/gm)]
  expect(lines).not.toHaveLength(0)
  for (const [, line] of lines) {
    const program = await describedProgram()
    const command = runnableCommands(program).find((each) => wordsOf(each) === words)
    let isParsed = false
    command.action(() => {
      command.settings()
      isParsed = true
    })
    const args = [...line.matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g)].map(
      (match) => match[1] ?? match[2] ?? match[3],
    )
    await program.parseAsync(args, { from: 'user' })
    expect(isParsed, line).toBe(true)
  }
})

test("the help has a command's own flags first, then its settings, then its examples", async () => {
  const headingsOf = async (command) => (await sandbox().ok([command, '--help'])).match(/^[A-Z][\w -]*:$/gm)
  expect(await headingsOf('call')).toEqual(['Options:', 'Settings:', 'Examples:'])
  expect(await headingsOf('serve')).toEqual(expect.arrayContaining(['Server:', 'Rate limits:', 'Scripts:']))
})
