/** What an import does about the values that a client's file names and the machine does not have. */

import { getOwn, type Source, ToolprismError } from '@toolprism/catalog'
import { isSecretName } from '../../../credentials/secret-names.ts'
import { SHARED } from '../../../credentials/vault.ts'
import type { Workspace } from '../../../workspace.ts'
import { isSameScheme } from '../../changes/source-secrets.ts'
import type { MissingValue } from './entry-values.ts'

/** A folder that was stored as a secret would be redacted from every result. */
const NO_SECRET =
  'If it is no secret, import the file again with its value, since results never show a secret.'

/** The command for each value that is not stored yet. */
export async function missingValueAdvice(
  { store }: Workspace,
  { name, missing }: { name: string; missing: MissingValue[] },
  existing: Source | undefined,
): Promise<string[]> {
  const stored = existing ? await store.secrets.find({ sourceId: existing.id, principalId: SHARED }) : []
  const isStored = ({ scheme }: MissingValue): boolean =>
    stored.some((secret) => isSameScheme(secret.scheme, scheme))
  const advice = missing
    .filter((value) => !isStored(value))
    .map(({ why, whole, scheme }) => {
      const command = `toolprism secret set ${name} --scheme ${quoted(scheme)}`
      const isSecret = whole !== undefined || scheme === 'bearer' || isSecretName(scheme.replace(/^\w+:/, ''))
      const lead = isSecret ? 'Give' : `${NO_SECRET} Otherwise give`
      return `${why} ${lead} ${whole ? `the whole ${whole}` : 'it'} with: ${command}`
    })
  return [...new Set(advice)]
}

/** A source must not lose a value that its last import put in its command or URL, only because this shell lacks it. */
export function requireStoredValues({ name, location }: Source, missing: MissingValue[]): void {
  const wouldBeLost = ({ scheme, isArgument }: MissingValue): boolean => {
    const [kind, key = ''] = scheme.split(/:(.*)/s)
    if (location.type === 'mcp') return kind === 'query' && new URL(location.url).searchParams.has(key)
    if (location.type !== 'command') return false
    if (isArgument) return !location.args.some((arg) => arg.includes(`\${${key}}`))
    return Boolean(getOwn(location.env ?? {}, key))
  }
  const lost = missing.find(wouldBeLost)
  if (!lost) return
  const advice = `To add it without that value, first run: toolprism remove ${name}`
  throw new ToolprismError('invalid', `${lost.why} So ${name} stays as it is. ${advice}`)
}

/** A file chooses the names of its variables and headers, and the advice is pasted into a shell. */
function quoted(word: string): string {
  return /^[\w:.-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`
}
