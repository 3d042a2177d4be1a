/** The files that ship beside the code. The build puts all code directly into `dist/`. */
import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../${path}`, import.meta.url))
}

export function packageVersion(): string {
  return JSON.parse(readFileSync(packageFile('package.json'), 'utf8')).version
}
