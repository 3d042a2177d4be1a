import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['apps/gateway/console/test/*.test.ts'],
    setupFiles: ['apps/gateway/test/harness/setup.ts'],
    fileParallelism: false,
    testTimeout: 180_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000 } },
  },
})
