import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { TestCall, ToolEntry } from '../../src/http/console/contract.ts'
import { change, request } from '../api.ts'
import { Dialog } from '../parts/dialog.tsx'
import { Field, Form, Segments } from '../parts/form.tsx'
import { JsonText } from '../parts/json-text.tsx'
import { Card } from '../parts/page.tsx'
import { Notice } from '../parts/states.tsx'
import { path } from '../route.ts'
import { ArgumentFields } from './argument-fields.tsx'
import { argumentsText, problemWith, type Typed, typedFrom } from './argument-text.ts'
import type { Parameter } from './schema.ts'
import { TrialOutcome, TrialResult } from './trial-result.tsx'

interface TryToolProps {
  entry: ToolEntry
  parameters: Parameter[]
  view: string | undefined
}

export function TryTool({ entry, parameters, view = '/mcp' }: TryToolProps): VNode {
  const { name, source, readOnly } = entry
  /** The arguments exist once: as the form's fields, or as JSON text. */
  const [draft, setDraft] = useState<Typed | string>(new Map())
  const [problem, setProblem] = useState<string>()
  const [isAsking, setAsking] = useState(false)
  const [trial, setTrial] = useState<TestCall>()
  const given = typeof draft === 'string' ? draft : argumentsText(parameters, draft)
  const address = path`console/api/tools/${name}/call`
  const body = `{"view":${JSON.stringify(view)},"arguments":${given}}`

  function isWellFormed(): boolean {
    const found = problemWith(given)
    setProblem(found)
    return !found
  }

  function edit(next: Typed | string): void {
    setDraft(next)
    setProblem(undefined)
  }

  function switchTo(editor: string): void {
    if (editor === 'json') setDraft(given)
    else if (!given.trim()) edit(new Map())
    else if (typeof draft === 'string' && isWellFormed()) setDraft(typedFrom(parameters, draft))
  }

  async function readOrAsk(signal: AbortSignal): Promise<void> {
    if (!isWellFormed()) return
    if (!readOnly) return setAsking(true)
    setTrial(undefined)
    setTrial(await request<TestCall>('POST', address, { body, signal }))
  }

  function write(): Promise<TestCall> {
    setTrial(undefined)
    return change('POST', address, body)
  }

  const editors = (
    <Segments
      label="How to write the arguments"
      options={[
        ['form', 'Form'],
        ['json', 'JSON'],
      ]}
      value={typeof draft === 'string' ? 'json' : 'form'}
      onValue={switchTo}
    />
  )
  return (
    <div class="stack">
      <Card title="Try it" lead="A real call, made with your key." actions={editors}>
        <Form submit={readOnly ? 'Call' : 'Call…'} onlyReads onSubmit={(_, signal) => readOrAsk(signal)}>
          {typeof draft === 'string' ? (
            <Field label="Arguments as JSON" rows={10} value={draft} onValue={edit} />
          ) : (
            <ArgumentFields parameters={parameters} typed={draft} onTyped={edit} />
          )}
          {problem && <Notice tone="bad">{problem}</Notice>}
        </Form>
      </Card>
      {trial && <TrialResult trial={trial} entry={entry} />}
      {isAsking && (
        <Dialog title={`Call ${name}?`} onClose={() => setAsking(false)}>
          <Form
            submit="Send the call"
            title={`Call ${name}`}
            tone="danger"
            onCancel={() => setAsking(false)}
            onSubmit={write}
            onDone={(trial) => {
              setTrial(trial)
              setAsking(false)
            }}
            showResult={(trial) => <TrialOutcome trial={trial} entry={entry} />}
          >
            <p>This tool may change or delete something in {source}. It will be called with:</p>
            <JsonText what="the arguments" text={given} />
          </Form>
        </Dialog>
      )}
    </div>
  )
}
