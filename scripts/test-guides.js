// Follows the README and the two guides, with the real Claude Code. Arguments go to vitest.
import { spawnSync } from 'node:child_process'
import { dirname, join } from 'node:path'
import { REAL_CLIENTS } from '../apps/gateway/test/clients/real-clients.js'
import { installed } from '../bench/packages.js'

const client = REAL_CLIENTS.find(({ id }) => id === 'claude-code')
const packages = dirname(dirname(installed(client.package)))
const env = { ...process.env, TOOLPRISM_TEST_CLAUDE: join(packages, client.program) }
const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--mode', 'guides', ...process.argv.slice(2)]
process.exitCode = spawnSync(process.execPath, vitest, { env, stdio: 'inherit' }).status ?? 1
