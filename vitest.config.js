import { defineConfig } from 'vitest/config'

const ONLY_POSTGRES = 'apps/gateway/test/postgres/*.test.ts'
const SLOW = 'apps/gateway/test/slow/*.test.ts'
const REAL = 'apps/gateway/test/real/*.test.ts'
const GUIDES = 'apps/gateway/test/guides/*.test.ts'
const BOTH_DATABASES = [
  'packages/catalog/src/store/*.test.ts',
  'packages/catalog/src/search/catalog-search.test.ts',
  'packages/catalog/test/argument-index.test.ts',
  'apps/gateway/test/{activity,api-responses,approval-forms,approvals,bad-days,call-log,keys,management-api,people,people-clients,people-endings,rate-limits,setting-keys,setting-rules}.test.ts',
  'apps/gateway/test/{login,question-replicas,server-restarts,sign-in-tokens,source-log,source-review,source-widening}.test.ts',
  'apps/gateway/test/slow/{quotas,random-changes}.test.ts',
]

function filesOf(mode) {
  // These run one at a time, because one of them restarts the database.
  if (process.env.TOOLPRISM_TEST_POSTGRES)
    return { include: [...BOTH_DATABASES, ONLY_POSTGRES], fileParallelism: false }
  if (mode === 'slow') return { include: [SLOW] }
  if (mode === 'real') return { include: [REAL], testTimeout: 180_000, hookTimeout: 180_000 }
  if (mode === 'guides') return { include: [GUIDES], testTimeout: 900_000, hookTimeout: 180_000 }
  return {
    include: ['{apps,packages}/*/{src,test}/**/*.test.ts'],
    exclude: [ONLY_POSTGRES, SLOW, REAL, GUIDES],
  }
}

export default defineConfig(({ mode }) => ({
  test: {
    maxWorkers: 2,
    // A worker loads the gateway once, not once for each file. So no test may leave global state changed.
    isolate: false,
    // More room for new objects means less time in garbage collection.
    execArgv: ['--max-semi-space-size=64'],
    unstubEnvs: true,
    setupFiles: ['apps/gateway/test/harness/setup.ts'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    ...filesOf(mode),
  },
}))
