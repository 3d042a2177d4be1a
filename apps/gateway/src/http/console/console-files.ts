/** The console's static files. They hold nothing of the catalog, so they need no key. */
import { readFile } from 'node:fs/promises'
import { digest } from '@toolprism/catalog'
import { Hono } from 'hono'
import { etag } from 'hono/etag'
import { packageFile } from '../../config/package-files.ts'
import type { Settings } from '../../config/settings.ts'
import { type Env, header } from '../context.ts'

const FILES = [
  { path: '/', file: 'index.html', type: 'text/html' },
  { path: '/console/main.js', file: 'main.js', type: 'text/javascript' },
  { path: '/console/main.css', file: 'main.css', type: 'text/css' },
  { path: '/console/icon.svg', file: 'icon.svg', type: 'image/svg+xml' },
]

/** `data:` is for the images and sounds that a tool answers with. No string may become markup or code. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "connect-src 'self'",
  "img-src 'self' data:",
  'media-src data:',
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ')

export function consoleFiles({ publicUrl = '' }: Pick<Settings, 'publicUrl'>): Hono<Env> {
  const routes = new Hono<Env>()
  for (const { path, file, type } of FILES) {
    let content: { text: string; etag: string } | undefined
    routes.get(path, etag(), async (c) => {
      content ??= await load(file)
      return c.body(content.text, 200, {
        etag: content.etag,
        'cache-control': 'no-cache',
        'content-security-policy': POLICY,
        'x-content-type-options': 'nosniff',
        'referrer-policy': 'same-origin',
        'content-type': `${type}; charset=utf-8`,
      })
    })
  }
  return routes.get('/mcp/family', async (c, next) => {
    const isBrowser = header(c, 'accept')?.includes('text/html') && !header(c, 'authorization')
    if (!isBrowser) return next()
    return c.body(null, 302, { location: `${publicUrl}/#/families`, vary: 'authorization, accept' })
  })
}

async function load(file: string): Promise<{ text: string; etag: string }> {
  const text = await readFile(packageFile(`dist/console/${file}`), 'utf8')
  return { text, etag: `"${digest(text, 24)}"` }
}
