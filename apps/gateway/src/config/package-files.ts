/** What ships beside the code. */
import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { version } from '../../../../package.json'

/** The build puts all code directly into `dist/`. Tests load this file where it is. */
const PACKAGE_ROOT = new URL(import.meta.url.endsWith('.ts') ? '../../../../' : '../', import.meta.url)

export const VERSION: string = version

/** A hash of the built code and its libraries. Unlike the version, it differs between any two builds that do. */
export function buildId(): string {
  return readFileSync(packageFile('dist/build-id'), 'utf8')
}

export function packageFile(path: string): string {
  return fileURLToPath(new URL(path, PACKAGE_ROOT))
}
