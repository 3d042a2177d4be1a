import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { ChangeReport, SourceSettings, SourceSummary } from '../../src/http/console/contract.ts'
import { ApiError } from '../api.ts'
import { useEdit } from '../edit.ts'
import { whole } from '../format.ts'
import { Check, Field, Labelled, Segments, type Values } from '../parts/form.tsx'
import { go, link } from '../route.ts'
import { useMe } from '../session.ts'
import { PreviewedForm, type Proposal } from './previewed-change.tsx'
import { CertificateFields, OverlayField, textOfFile } from './source-files.tsx'
import { AddressFields, maskHint, ReviewCheck } from './source-settings.tsx'

const WAYS = [
  ['url', 'Document URL'],
  ['upload', 'Upload'],
  ['mcp', 'MCP server'],
] as const
const SOURCE_NAME = /^[a-z][a-z0-9_-]{0,63}$/
const OF_SERVERS = ['ca', 'clientCert', 'clientKey', 'review']
const NO_SETTINGS: SourceSettings = {}

/** Nothing is stored before its preview has been seen. With a `source`, it updates that one, and otherwise none. */
export function ImportSource({ source, onDone }: { source?: SourceSummary; onDone(): void }): VNode {
  const { maxRequest } = useMe()
  const hasUrl = source?.locationType === 'url' || source?.locationType === 'mcp'
  const [way, setWay] = useState<string>(hasUrl ? source.locationType : source ? 'upload' : 'url')
  /** After a conflict, this is the location that someone else gave the source. */
  const [location, setLocation] = useState(source?.location ?? '')
  const [typedUrl, setUrl] = useState<string>()
  const url = typedUrl ?? (hasUrl ? location : '')
  const [file, setFile] = useState<File>()
  const edit = useEdit(source?.settings ?? NO_SETTINGS)
  const isServer = way === 'mcp'

  async function propose({ name, title, authorization, forDocument }: Values): Promise<Proposal> {
    const from = way === 'upload' && file ? await uploadOf(file, maxRequest) : { [way]: url.trim() }
    const changes = Object.fromEntries(
      Object.entries(edit.changes()).filter(([name]) => !isServer || OF_SERVERS.includes(name)),
    )
    const headers = authorization ? { Authorization: authorization } : undefined
    const settings = { ...changes, title, headers: forDocument ? undefined : headers }
    const documentHeaders = forDocument ? headers : undefined
    const expect = source ? { id: source.id, location, ...edit.seen(Object.keys(changes)) } : null
    return {
      address: 'api/sources',
      body: { ...from, name: source?.name ?? name, settings, documentHeaders, expect },
    }
  }

  function follow(error: Error): void {
    edit.onFail(error)
    const moved = error instanceof ApiError && error.fields.find(({ path }) => path[0] === 'location')
    if (moved) setLocation(String(moved.current))
  }

  function finish({ sources: [imported] }: ChangeReport): void {
    onDone()
    if (!source && imported) go(link('sources', imported.name))
  }

  return (
    <PreviewedForm verb="Import" propose={propose} onFail={follow} onCancel={onDone} onDone={finish}>
      {!(source && isServer) && (
        <Segments
          label="Where it comes from"
          options={WAYS.filter(([way]) => !source || way !== 'mcp')}
          value={way}
          onValue={setWay}
        />
      )}
      {/* It stays, since a file field cannot be filled in again. */}
      <div hidden={way !== 'upload'}>
        <Labelled
          label="Document"
          name="document"
          hint="OpenAPI or Swagger, as JSON or YAML, a Postman collection, or a saved tool list."
        >
          {(control) => (
            <input
              {...control}
              type="file"
              required={way === 'upload'}
              onChange={(event) => setFile(event.currentTarget.files?.[0])}
            />
          )}
        </Labelled>
      </div>
      {way !== 'upload' && (
        <Field
          label="URL"
          name={way}
          type="url"
          placeholder="https://"
          value={url}
          onValue={setUrl}
          hint={
            maskHint(url) ?? (!isServer && 'Of the document, of a page that shows it, or of the service.')
          }
          required
        />
      )}
      {!source && <NameFields isRequired={isServer} />}
      {!isServer && (
        <>
          <AddressFields edit={edit} />
          <Check
            label="Make each tag a family"
            value={edit.values.familyBy === 'tag'}
            onValue={(byTag) => edit.set({ familyBy: byTag ? 'tag' : undefined })}
          />
        </>
      )}
      <ReviewCheck {...edit} />
      {way === 'url' && (
        <details>
          <summary>If the document needs a credential</summary>
          <Field
            label="Authorization header"
            name="authorization"
            type="password"
            autocomplete="new-password"
            hint="Such as Bearer abc123. It is stored encrypted, and sent with the source's calls too."
          />
          <Check label="It is only for the document: send it with no call" name="forDocument" />
        </details>
      )}
      {!isServer && <OverlayField edit={edit} />}
      <CertificateFields edit={edit} />
    </PreviewedForm>
  )
}

/** Tool names must be ASCII. So any other name becomes the source's title, and the source gets a name in ASCII. */
function NameFields({ isRequired }: { isRequired: boolean }): VNode {
  const [name, setName] = useState('')
  const [sourceName, setSourceName] = useState<string>()
  const isTitle = name.trim() !== '' && !SOURCE_NAME.test(name.trim())
  const byDefault = isRequired ? '' : ' By default it comes from the document.'
  return (
    <div class="pair">
      <Field
        label="Name"
        name={isTitle ? 'title' : 'name'}
        value={name}
        onValue={setName}
        required={isRequired}
        hint={isTitle ? 'Shown as its title.' : `It starts each tool's name.${byDefault}`}
      />
      {isTitle && (
        <Field
          label="Source name"
          name="name"
          value={sourceName ?? sourceNameOf(name)}
          onValue={setSourceName}
          required={isRequired}
          hint={`Each tool's name starts with it. Use a to z, digits, _ and -.${byDefault}`}
        />
      )}
    </div>
  )
}

function sourceNameOf(title: string): string {
  const plain = title.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase()
  const words = plain.replace(/^[^a-z]+/, '').match(/[a-z0-9]+/g) ?? []
  return words.join('_').slice(0, 64)
}

async function uploadOf(file: File, maxRequest: number): Promise<{ filename: string; document: string }> {
  if (file.size > maxRequest) {
    const limit = `an upload may have ${whole(maxRequest)} (--max-request)`
    throw new Error(`${file.name} has ${whole(file.size)} bytes, and ${limit}. Add it by its URL instead.`)
  }
  return { filename: file.name, document: await textOfFile(file) }
}
