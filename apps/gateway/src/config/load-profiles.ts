import { CLIENT_PROFILES, type ClientProfile } from '@toolprism/views'

/** Few operators have a file of profiles, so its parsers are loaded only for one. */
export async function loadProfiles(file: string | undefined): Promise<readonly ClientProfile[]> {
  return file ? (await import('./read-profiles.ts')).readProfiles(file) : CLIENT_PROFILES
}
