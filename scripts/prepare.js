import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs'
import { join } from 'node:path'
import { installPackages, runNpm } from './run-npm.js'

const { env } = process

// `npm install -g <git url>` prepares the clone with a nested install that inherits `--global`.
// That installs no build tools (npm/cli#8440) and swaps the destination for a link to the
// temporary clone (npm/cli#6984). That also deletes the dependencies that npm has put there. So package.json
// keeps one name in `bundleDependencies`: npm unpacks such a package first, and its dependencies afterwards.
if (env._PACOTE_NO_PREPARE_ && env.npm_config_global === 'true') restoreDestination()
if (!existsSync('node_modules/esbuild')) installPackages(['--global=false', '--prefix=.'])
// package.json denies all install scripts, so a checkout builds the fallback driver only where it is used.
const isCheckout = !env._PACOTE_NO_PREPARE_ && env.INIT_CWD === process.cwd()
const fallback = 'node_modules/better-sqlite3-v12'
if (
  isCheckout &&
  Number(process.versions.napi) < 10 &&
  !existsSync(`${fallback}/build/Release/better_sqlite3.node`)
) {
  runNpm(
    ['run', 'install', `--prefix=${fallback}`],
    'The SQLite driver could not be built. Install Python, make and a C++ compiler, or use Node 22 or later.',
  )
}
await import('./build.js')

function restoreDestination() {
  const lib = process.platform === 'win32' ? '' : 'lib'
  const destination = join(env.npm_config_global_prefix, lib, 'node_modules', env.npm_package_name)
  if (!lstatSync(destination, { throwIfNoEntry: false })?.isSymbolicLink()) return
  if (realpathSync(destination) !== realpathSync('.')) return
  unlinkSync(destination)
  mkdirSync(destination)
}
