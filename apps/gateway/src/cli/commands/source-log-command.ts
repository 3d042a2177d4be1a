import { parseInput } from '../../config/parse-input.ts'
import { readSourceLog, sourceLogQuery } from '../../operations/source-log.ts'
import { act, type CliCommand, command } from '../command.ts'
import { shortTime } from '../output.ts'

export function addSourceLogCommand(log: CliCommand): void {
  const reading = command(
    log,
    'source <source>',
    "show an MCP server's latest stderr output and log messages",
  )
  reading.option('--limit <number>', 'maximum lines to show (default: 200)')
  act<{ limit?: string }>(reading, async ({ workspace, args: [name = ''], options, output, report }) => {
    const entries = await readSourceLog(workspace, name, parseInput(sourceLogQuery, { limit: options.limit }))
    report(entries, () => {
      if (entries.length === 0) output.note(`${name} has logged nothing.`)
      // Each line of a message gets the start, so that a server cannot write what looks like another entry.
      const lines = entries.flatMap(({ at, replica, level, text }) =>
        text.split('\n').map((line) => `${shortTime(at)}  ${replica}  ${level.padEnd(7)}  ${line}`),
      )
      return lines.join('\n')
    })
  })
}
