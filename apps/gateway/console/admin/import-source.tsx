import type { VNode } from 'preact'
import { useId, useState } from 'preact/hooks'
import type { ChangeReport } from '../../src/http/console/contract.ts'
import { change, request } from '../api.ts'
import { whole } from '../format.ts'
import { Check, Field, Form, Segments, type Values } from '../parts/form.tsx'
import { go, link } from '../route.ts'
import { useMe } from '../session.ts'
import { ChangeSummary } from './change-summary.tsx'

const WAYS = [
  ['url', 'Document URL'],
  ['upload', 'Upload'],
  ['mcp', 'MCP server'],
] as const

/** Nothing is stored before its preview has been seen. With a `name`, it updates that source. */
export function ImportSource({ name, onDone }: { name?: string; onDone(): void }): VNode {
  const { maxRequest } = useMe()
  const [way, setWay] = useState(name ? 'upload' : 'url')
  const [file, setFile] = useState<File>()
  const [preview, setPreview] = useState<{ body: object; report: ChangeReport }>()
  const fileId = useId()
  const isServer = way === 'mcp'

  async function showPreview({ url, baseUrl, allowPrivate, byTag, ...typed }: Values): Promise<void> {
    const from = way === 'upload' && file ? await uploadOf(file, maxRequest) : { [way]: url }
    const settings = { baseUrl, allowPrivate: allowPrivate && true, familyBy: byTag && 'tag' }
    const body = { ...from, name: name ?? typed.name, settings }
    setPreview({ body, report: await request('POST', 'api/sources', { body: { ...body, dryRun: true } }) })
  }

  async function publish(): Promise<void> {
    const { sources } = await change<ChangeReport>('POST', 'api/sources', preview?.body)
    onDone()
    if (sources.length === 1) go(link('sources', sources[0]?.name))
  }

  return (
    <>
      <div hidden={preview !== undefined}>
        <Form submit="Preview" onSubmit={showPreview} onCancel={onDone}>
          <Segments
            label="Where it comes from"
            options={WAYS.filter(([way]) => !name || way !== 'mcp')}
            value={way}
            onValue={setWay}
          />
          {way === 'upload' ? (
            <div class="field">
              <label for={fileId}>Document</label>
              <input
                id={fileId}
                type="file"
                required
                onChange={(event) => setFile(event.currentTarget.files?.[0])}
              />
              <p class="muted small">OpenAPI or Swagger, as JSON or YAML, or a saved tool list.</p>
            </div>
          ) : (
            <Field label="URL" name="url" type="url" placeholder="https://" required />
          )}
          {!name && (
            <Field
              label="Name"
              name="name"
              required={isServer}
              hint={`It starts each tool's name.${isServer ? '' : ' By default it comes from the document.'}`}
            />
          )}
          {!isServer && (
            <>
              <Field
                label="Base URL"
                name="baseUrl"
                type="url"
                hint="Where calls go, in place of the document's servers. Optional."
              />
              <Check label="Let it reach loopback and private addresses" name="allowPrivate" />
              <Check label="Make each tag a family" name="byTag" />
            </>
          )}
        </Form>
      </div>
      {preview && (
        <Form
          submit="Import"
          cancel="Back"
          onSubmit={publish}
          onCancel={() => setPreview(undefined)}
          takesFocus
        >
          <p class="muted">This is a preview. Nothing is stored yet.</p>
          <ChangeSummary {...preview.report} />
        </Form>
      )}
    </>
  )
}

async function uploadOf(file: File, maxRequest: number): Promise<{ filename: string; document: string }> {
  if (file.size > maxRequest) {
    const limit = `a request may have ${whole(maxRequest)} (--max-request)`
    throw new Error(
      `${file.name} has ${whole(file.size)} bytes, and ${limit}. Import it by URL, or with "toolprism import".`,
    )
  }
  const bytes = await file.arrayBuffer()
  try {
    return { filename: file.name, document: new TextDecoder('utf-8', { fatal: true }).decode(bytes) }
  } catch {
    throw new Error(`${file.name} is not UTF-8 text. Save it with the UTF-8 encoding.`)
  }
}
