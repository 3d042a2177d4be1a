/** What ships beside the code. */
import { fileURLToPath } from 'node:url'
import { version } from '../../../../package.json'

/** The build puts all code directly into `dist/`. Tests load this file where it is. */
const PACKAGE_ROOT = new URL(import.meta.url.endsWith('.ts') ? '../../../../' : '../', import.meta.url)

export const VERSION: string = version

export function packageFile(path: string): string {
  return fileURLToPath(new URL(path, PACKAGE_ROOT))
}
