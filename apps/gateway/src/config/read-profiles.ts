import {
  asObject,
  asString,
  decodeText,
  didYouMean,
  parseDocument,
  ToolprismError,
  throwWithPrefix,
} from '@toolprism/catalog'
import { CLIENT_PROFILES, type ClientProfile, clientProfileSchema } from '@toolprism/views'
import { readNamedFile } from './named-files.ts'
import { parseInput } from './parse-input.ts'

const BUILT_IN = CLIENT_PROFILES.map(({ name }) => name)

/** The operator's profiles come first. One with the name of a built-in profile changes that one. */
export async function readProfiles(file: string): Promise<readonly ClientProfile[]> {
  const given = await readNamedFile(file)
    .then((bytes) => profilesIn(parseDocument(decodeText(bytes), file)))
    .catch((error) => throwWithPrefix(`${file} (--client-profiles):`, error))
  return [
    ...[...given.values()].filter(({ name }) => !BUILT_IN.includes(name)),
    ...CLIENT_PROFILES.map((profile) => ({ ...profile, ...given.get(profile.name) })),
  ]
}

function profilesIn(document: unknown): Map<string, ClientProfile> {
  if (!Array.isArray(document))
    throw new ToolprismError(
      'invalid',
      'must be a list of profiles, such as [{"name": "gemini", "maxTools": 100}].',
    )
  const profiles = new Map<string, ClientProfile>()
  for (const [index, entry] of document.entries()) {
    const label = asString(asObject(entry).name) || `profile ${index + 1}`
    const profile = parseInput(clientProfileSchema, entry, label)
    const { name, userAgent, clientName } = profile
    if (profiles.has(name)) throw new ToolprismError('invalid', `the profile ${name} is there twice.`)
    if (!userAgent && !clientName && !BUILT_IN.includes(name))
      throw new ToolprismError(
        'invalid',
        `the new profile ${name} needs a userAgent or a clientName.${didYouMean(name, BUILT_IN)}`,
      )
    profiles.set(name, profile)
  }
  return profiles
}
