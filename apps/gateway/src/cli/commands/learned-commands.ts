import { forgetLessons, type LessonQuery, listLessons } from '../../operations/lessons.ts'
import { actOnStorage, type CliCommand, command } from '../command.ts'
import { count, shortTime } from '../output.ts'

export function addLearnedCommands(program: CliCommand): void {
  const { output } = program
  const learned = program.command('learned').description('show or reset what search has learned from use')
  const filtered = (usage: string, description: string): CliCommand =>
    command(learned, usage, description)
      .option('--tool <name>', 'only for this tool')
      .option('--key <name>', 'only from this key')

  actOnStorage<LessonQuery>(
    filtered('list', 'list the search words that led to each tool'),
    async ({ storage, options, report }) => {
      const lessons = await listLessons(storage, options)
      const rows = lessons.map(({ tool, key, at, words }) => [tool, key, shortTime(at), words])
      report(lessons, () =>
        output.table(['TOOL', 'KEY', 'AT', 'WORDS'], rows, 'Search has learned nothing yet.'),
      )
    },
  )

  actOnStorage<LessonQuery>(
    filtered('reset', 'delete what search has learned, and the stored searches'),
    async ({ storage, options, report }) => {
      const result = await forgetLessons(storage, options)
      report(result, () => `Forgot ${count(result.forgotten, 'lesson')}.`)
    },
  )
}
