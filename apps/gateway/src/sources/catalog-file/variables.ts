import { getOwn, ToolprismError } from '@toolprism/catalog'

const REFERENCE = /\$(\$?)\{(?:([A-Za-z_]\w*)(?::-([^{}]*))?\})?/g

/** The host's variables. A file that did not come from the command line has none. */
export type Variables = NodeJS.ProcessEnv | undefined

/** Fills `${NAME}` and `${NAME:-default}`. `$${` is a plain `${`. `use` may put something else in a value's place. */
export function expand(
  text: string,
  variables: Variables,
  use = (_name: string, value: string): string => value,
): string {
  return text.replace(REFERENCE, (whole, escaped: string, name?: string, fallback?: string) => {
    if (escaped) return whole.slice(1)
    if (!name) throw invalid(`A variable is written \${NAME} or \${NAME:-default}, and a plain \${ as $\${.`)
    const value = getOwn(variables, name)
    if (value) return use(name, value)
    if (fallback !== undefined || value !== undefined) return fallback ?? ''
    throw invalid(
      variables
        ? `The variable ${name} is not set.`
        : `\${${name}} is filled only in a file given on the command line.`,
    )
  })
}

export function escaped(text: string): string {
  return text.replaceAll('${', () => '$${')
}

/** What stands in an export for a secret of this source. `fallback` is `:-` for one that may be left unset. */
export function variableFor(source: string, name: string, fallback = ''): string {
  const [prefix = '', rest = ''] = [source, name].map((text) => text.replace(/\W/g, '_').toUpperCase())
  return `\${${rest.startsWith(`${prefix}_`) ? rest : `${prefix}_${rest}`}${fallback}}`
}

function invalid(message: string): ToolprismError {
  return new ToolprismError('invalid', message)
}
