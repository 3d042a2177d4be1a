import { forgetLessons, type LessonQuery, listLessons } from '../../operations/lessons.ts'
import { act, type CliCommand, command } from '../command.ts'
import { count, shortTime } from '../output.ts'

export function addLearnedCommands(program: CliCommand): void {
  const { output } = program
  const learned = program.command('learned').description('show or reset what search has learned from use')
  const filtered = (usage: string, description: string): CliCommand =>
    command(learned, usage, description)
      .option('--tool <name>', 'only for this tool')
      .option('--key <name>', 'only from this key')

  act<LessonQuery>(
    filtered('list', 'list the search words that led to each tool'),
    async ({ workspace, options, report }) => {
      const lessons = await listLessons(workspace, options)
      const rows = lessons.map(({ tool, key, at, words }) => [tool, key, shortTime(at), words])
      report(lessons, () =>
        output.table(['TOOL', 'KEY', 'AT', 'WORDS'], rows, 'Search has learned nothing yet.'),
      )
    },
  )

  act<LessonQuery>(
    filtered('reset', 'delete what search has learned, and the stored searches'),
    async ({ workspace, options, report }) => {
      const result = await forgetLessons(workspace, options)
      report(result, () => `Forgot ${count(result.forgotten, 'lesson')}.`)
    },
  )
}
