import { type FoundTools, parseArguments, searchArguments, searchResults } from '@toolprism/views'
import { commandLineContext } from '../../request-context.ts'
import { actOnStorage, type CliCommand, command } from '../command.ts'
import { count, printable } from '../output.ts'

export function addSearchCommand(program: CliCommand): void {
  const { output } = program
  const search = command(program, 'search [query...]', 'search for tools, as an agent does', ['noLearning'])
    .option('--limit <number>', 'number of results, up to 25 (default: 5)')
    .option('--family <names>', 'only these families or groups (family/group), separated by commas')
  actOnStorage<{ limit?: string; family?: string }>(
    search,
    async ({ storage, args, options: { limit, family }, report }) => {
      const query = parseArguments(searchArguments, { query: args.join(' '), limit, family })
      const { searchLocally } = await import('../../operations/local-search.ts')
      const found = await searchLocally(storage, commandLineContext().caller, query)
      const answer = searchResults(found)
      report(answer, () => {
        const notes = searchNotes(found)
        if (notes) output.note(printable(notes))
        const lines = answer.results.map(
          ({ name, summary, endpoint, signature }) =>
            `${name}  ${summary}\n    ${endpoint ? `${endpoint} ` : ''}${signature}`,
        )
        return printable(lines.join('\n'))
      })
    },
  )
}

/** What a search's answer says beside its results. */
function searchNotes({ unmatched, families, hint, suggestions }: FoundTools): string {
  const tips = [...(suggestions?.spellings ?? []), ...(suggestions?.families ?? [])]
  const named = families?.map(({ name, title, tools }) => `  ${name}  ${title} (${count(tools, 'tool')})`)
  const notes = [
    unmatched && `No result has these words: ${unmatched.join(', ')}`,
    named && `Families:\n${named.join('\n')}`,
    hint && `An agent would get this hint: ${hint}`,
    tips.length > 0 && `Did you mean ${tips.join(', ')}?`,
  ]
  return notes.filter(Boolean).join('\n')
}
