// Lets `npm start` and `npm test` work on a fresh clone: installs what is missing, then builds.
import { existsSync, readFileSync } from 'node:fs'
import { installPackages } from './run-npm.js'

function isInstalled() {
  const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'))
  return Object.entries(packages).every(([path, { version, optional, link }]) => {
    if (!path.startsWith('node_modules/') || optional || link) return true
    const manifest = `${path}/package.json`
    return existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).version === version
  })
}

if (!isInstalled()) installPackages(['--no-audit', '--no-fund'])
process.env.INIT_CWD = process.cwd()
await import('./prepare.js')
