import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { isJson } from '../json.ts'
import { withoutMarks } from '../markdown.ts'
import { Field, type Option, Segments } from '../parts/form.tsx'
import {
  type Entry,
  fieldsFor,
  isAmbiguous,
  meansJson,
  type Typed,
  takes,
  typeOfJson,
} from './argument-text.ts'
import { choicesOf, formsOf, type Parameter, rulesOf, type Schema, typeOf } from './schema.ts'

const FIRST_FIELDS = 6
const MAX_ROWS = 12
const MAX_HINT_LENGTH = 300

interface ArgumentFieldsProps {
  parameters: Parameter[]
  typed: Typed
  onTyped(typed: Typed): void
}

export function ArgumentFields({ parameters, typed, onTyped }: ArgumentFieldsProps): VNode {
  const all = fieldsFor(parameters, typed)
  const shown = Math.max(FIRST_FIELDS, parameters.filter(({ isRequired }) => isRequired).length)
  // Nothing that will be sent starts out of sight.
  const [startsOpen] = useState(all.slice(shown).some(({ name }) => typed.get(name)?.text))
  const fields = all.map((parameter) => (
    <ArgumentField
      key={parameter.name}
      {...parameter}
      entry={typed.get(parameter.name) ?? { text: '' }}
      onEntry={(entry) => onTyped(new Map(typed).set(parameter.name, entry))}
    />
  ))
  return (
    <>
      {fields.slice(0, shown)}
      {fields.length > shown && (
        <details open={startsOpen}>
          <summary>{fields.length - shown} more, optional</summary>
          <div class="stack">{fields.slice(shown)}</div>
        </details>
      )}
    </>
  )
}

interface ArgumentFieldProps extends Parameter {
  entry: Entry
  onEntry(entry: Entry): void
}

function ArgumentField({ name, schema, isRequired, entry, onEntry }: ArgumentFieldProps): VNode {
  const { text } = entry
  const choices = choicesOf(schema)
  const example = schema.type || schema.anyOf ? exampleOf(schema) : undefined
  // A line of input would join the lines of a pasted text, so only a field that takes no text is one.
  const isOneLine = !example && !takes(schema, 'string') && !text.includes('\n')
  const rows = Math.min(MAX_ROWS, Math.max(example ? 2 : 1, text.split('\n').length))
  const hasTwoMeanings = !choices && isJson(text) && (entry.isJson !== undefined || isAmbiguous(schema, text))
  return (
    <div class="argument">
      <Field
        label={
          <>
            <span class="mono">{name}</span>{' '}
            <span class="muted">
              {typeOf(schema)}
              {isRequired && ', required'}
            </span>
          </>
        }
        hint={helpFor(schema, Boolean(choices))}
        required={isRequired}
        options={choices && [['', isRequired ? 'Choose…' : 'Not sent'], ...optionsOf(choices, text)]}
        rows={isOneLine ? undefined : rows}
        placeholder={example && `JSON, such as ${example}`}
        value={text}
        onValue={(text) => onEntry(text ? { ...entry, text } : { text })}
      />
      {hasTwoMeanings && (
        <div class="row small">
          <span class="muted">Send as</span>
          <Segments
            label={`Send ${name} as`}
            options={[
              ['json', `JSON ${typeOfJson(text)}`],
              ['text', 'Text'],
            ]}
            value={meansJson(schema, entry) ? 'json' : 'text'}
            onValue={(meaning) => onEntry({ text, isJson: meaning === 'json' })}
          />
        </div>
      )}
    </div>
  )
}

function exampleOf(schema: Schema): string | undefined {
  if (takes(schema, 'array')) return '["…"]'
  return takes(schema, 'object') ? '{"…": "…"}' : undefined
}

/** Each value is JSON. One that was written by hand is kept, even if the tool will refuse it. */
function optionsOf(choices: unknown[], chosen: string): Option[] {
  const values = new Set([...choices.map((choice) => JSON.stringify(choice)), ...(chosen ? [chosen] : [])])
  return [...values].map((json) => [json, (json.startsWith('"') && JSON.parse(json)) || json])
}

/** The start of the description, and the rules that the field does not show by itself. */
function helpFor(schema: Schema, listsChoices: boolean): string {
  const forms = schema.anyOf ? formsOf(schema) : []
  const descriptions = [schema, ...forms].map(({ description = '' }) => withoutMarks(description))
  const description = descriptions[0] || [...new Set(descriptions)].join(' ').trim()
  const rules = (form: Schema): string =>
    rulesOf(listsChoices ? { ...form, enum: undefined } : form).join(' ')
  const ofParts = [
    ...forms.map((form) => [`As ${typeOf(form)}:`, rules(form)]),
    ...formsOf(schema).map(({ items = {} }) => ['Each item:', rules(items)]),
  ]
  const sentences = [
    description,
    rules(schema),
    ...ofParts.filter(([, said]) => said).map((part) => part.join(' ')),
  ]
  return sentences.filter(Boolean).map(shortened).join(' ')
}

function shortened(text: string): string {
  return text.length > MAX_HINT_LENGTH ? `${text.slice(0, MAX_HINT_LENGTH).replace(/\s+\S*$/, '')}…` : text
}
