import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { TestCall, ToolEntry } from '../../src/http/console/contract.ts'
import { request } from '../api.ts'
import { Dialog } from '../parts/dialog.tsx'
import { Field, Form, Segments } from '../parts/form.tsx'
import { indented, JsonText } from '../parts/json-text.tsx'
import { Card } from '../parts/page.tsx'
import { path } from '../route.ts'
import { ArgumentFields, argumentsText, type Typed } from './argument-fields.tsx'
import type { Parameter } from './parameters.tsx'
import { TrialResult } from './trial-result.tsx'

interface TryToolProps {
  entry: ToolEntry
  parameters: Parameter[]
  view: string | undefined
}

export function TryTool({
  entry: { name, source, readOnly },
  parameters,
  view = '/mcp',
}: TryToolProps): VNode {
  const [editor, setEditor] = useState('form')
  const [typed, setTyped] = useState<Typed>(new Map())
  /** JSON that was written by hand. It stands until the form is changed again. */
  const [written, setWritten] = useState<string>()
  const [isAsking, setAsking] = useState(false)
  const [trial, setTrial] = useState<TestCall>()
  const fromForm = indented(argumentsText(parameters, typed))
  const given = editor === 'json' ? (written ?? fromForm) : fromForm

  async function send(): Promise<void> {
    setTrial(undefined)
    const body = `{"view":${JSON.stringify(view)},"arguments":${given}}`
    setTrial(await request<TestCall>('POST', path`console/api/tools/${name}/call`, { body }))
    setAsking(false)
  }

  async function submit(): Promise<void> {
    requireObject(given)
    if (readOnly) await send()
    else setAsking(true)
  }

  function type(values: Typed): void {
    setTyped(values)
    setWritten(undefined)
  }

  const editors = (
    <Segments
      label="How to write the arguments"
      options={[
        ['form', 'Form'],
        ['json', 'JSON'],
      ]}
      value={editor}
      onValue={setEditor}
    />
  )
  return (
    <div class="stack">
      <Card title="Try it" lead="A real call, made with your key." actions={parameters.length > 0 && editors}>
        <Form submit={readOnly ? 'Call' : 'Call…'} onSubmit={submit}>
          {editor === 'json' ? (
            <Field label="Arguments as JSON" rows={10} value={given} onValue={setWritten} />
          ) : (
            <ArgumentFields parameters={parameters} typed={typed} onTyped={type} />
          )}
        </Form>
      </Card>
      {trial && <TrialResult {...trial} />}
      {isAsking && (
        <Dialog title={`Call ${name}?`} onClose={() => setAsking(false)}>
          <Form submit="Send the call" tone="danger" onCancel={() => setAsking(false)} onSubmit={send}>
            <p>This tool may change or delete something in {source}. It will be called with:</p>
            <JsonText what="the arguments" text={given} />
          </Form>
        </Dialog>
      )}
    </div>
  )
}

function requireObject(text: string): void {
  try {
    JSON.parse(text)
  } catch (error) {
    throw new Error(`The arguments are not JSON: ${(error as Error).message}`)
  }
  if (!text.trimStart().startsWith('{')) throw new Error('The arguments must be a JSON object.')
}
