import { execFileSync, spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT, sandbox } from './harness/sandbox.ts'

/** `imports` gives each file the one that it imports. */
function check(imports, statement = 'import { x } from') {
  const box = sandbox()
  for (const [file, specifier] of Object.entries(imports)) box.write(file, `${statement} '${specifier}'\n`)
  execFileSync('git', ['init', '--quiet'], { cwd: box.folder })
  return spawnSync(process.execPath, [join(ROOT, 'scripts/check-imports.js')], {
    cwd: box.folder,
    encoding: 'utf8',
  })
}

test('imports that run one way pass', () => {
  expect(check({ 'a/one.ts': '../b/one.ts', 'b/one.ts': '../c.ts', 'a/two.ts': '../c.ts' })).toMatchObject({
    status: 0,
    stdout: '3 files, 3 imports, 0 cycles.\n',
  })
})

test.each([
  ['two folders, through different files', { 'a/one.ts': '../b/one.ts', 'b/two.ts': '../a/two.ts' }, 'a, b'],
  [
    'a folder and a file, by way of another',
    { 'a/x.ts': '../b/x.ts', 'b/y.ts': '../c.ts', 'c.ts': './a/y.ts' },
    'a, b, c.ts',
  ],
  ['folders deep inside', { 's/t/a/x/one.ts': '../../b/x.ts', 's/t/b/y.ts': '../a/y.ts' }, 's/t/a, s/t/b'],
  [
    'packages',
    { 'packages/a/src/x.ts': '@toolprism/b', 'packages/b/src/y.ts': '@toolprism/a/store' },
    'packages/a, packages/b',
  ],
])('a cycle between %s fails', (_, imports, named) => {
  const { status, stderr } = check(imports)
  expect([status, stderr.split('\n')[0]]).toEqual([1, `These import each other: ${named}`])
})

test.each(['import type { X } from', 'export * from', 'import', 'await import('])(
  '%s counts as an import',
  (statement) => {
    expect(check({ 'a.ts': './b.ts', 'b.ts': './a.ts' }, statement).status).toBe(1)
  },
)
