// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is the syntax of variables in the files under test
/** Arbitraries that damage a sound document, for property tests of the code that reads it. */
import fc from 'fast-check'

const ODD_TEXTS = [
  ...['', ' ', '*', '#', '#/', '#/paths', '#/%', '%', '/', '{', '{}', '{a}{', 'a\nb', '\0', '\ud800', '€'],
  ...['__proto__', 'constructor', 'toString', 'http://', 'http://[', '//', '-1', '1e999', 'true'],
  ...[
    'array',
    'object',
    'file',
    'body',
    'formData',
    'path',
    'oauth2',
    'application/json',
    'multipart/form-data',
  ],
  ...['$', '${', '${}', '$${', '${SET}', '${UNSET}', '${UNSET:-}', '${constructor}', '${env:SET}'],
]
const ODD_KEYS = [...ODD_TEXTS, '$ref', 'type', 'items', 'allOf', 'schema', 'length', 'url']

const oddValue = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(null, true, false, 0, -1, 1.5, 1e21),
    fc.constantFrom(...ODD_TEXTS),
    fc.array(tie('value'), { maxLength: 2 }),
    fc.array(fc.tuple(fc.constantFrom(...ODD_KEYS), tie('value')), { maxLength: 2 }).map(Object.fromEntries),
  ),
})).value

/** Each member and item, at any depth, as its holder and its key. */
function placesIn(value) {
  if (typeof value !== 'object' || value === null) return []
  return Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])])
}

function put(holder, key, value) {
  Object.defineProperty(holder, key, { value, enumerable: true, writable: true, configurable: true })
}

const index = fc.noBias(fc.nat(100_000))
const mutation = fc.record({
  kind: fc.constantFrom('replace', 'replace', 'remove', 'rename', 'copy', 'wrap'),
  at: index,
  from: index,
  key: fc.constantFrom(...ODD_KEYS),
  value: oddValue,
})

/** The document with up to four of its parts replaced, removed, renamed, copied from elsewhere or put into a list. */
export function mutated(sound) {
  return fc.array(mutation, { minLength: 1, maxLength: 4 }).map((mutations) => {
    const document = JSON.parse(JSON.stringify(sound))
    for (const { kind, at, from, key: newKey, value } of mutations) {
      const places = placesIn(document)
      if (places.length === 0) break
      const [holder, key] = places[at % places.length]
      const [otherHolder, otherKey] = places[from % places.length]
      const before = holder[key]
      if (kind === 'replace') put(holder, key, structuredClone(value))
      else if (kind === 'copy') put(holder, key, structuredClone(otherHolder[otherKey]))
      else if (kind === 'wrap') put(holder, key, [before])
      else if (Array.isArray(holder)) holder.splice(Number(key), 1)
      else {
        delete holder[key]
        if (kind === 'rename') put(holder, newKey, before)
      }
    }
    return document
  })
}

const SYNTAX = [
  ...[
    '',
    '\n',
    '\r',
    '\t',
    '  ',
    ': ',
    '- ',
    '? ',
    ',',
    '"',
    "'",
    '[',
    ']',
    '{',
    '}',
    '#',
    '|',
    '>',
    '\\',
    '/*',
    '//',
  ],
  ...[
    '&a ',
    '*a',
    '<<: *a\n',
    '<<: ',
    '!!int ',
    '!!set ',
    '!!binary ',
    '!x ',
    '---\n',
    '%YAML 9\n',
    '```',
    '\ufeff',
  ],
  ...['~', '.inf', '0x1F', '1e999', '9007199254740993', '__proto__', '${'],
]

/** The text with up to three short runs replaced by pieces of YAML's and JSON's syntax. */
export function garbled(sound) {
  const edit = fc.tuple(index, fc.nat(12), fc.constantFrom(...SYNTAX))
  return fc.array(edit, { minLength: 1, maxLength: 3 }).map((edits) => {
    let text = sound
    for (const [position, length, piece] of edits) {
      const at = position % (text.length + 1)
      text = text.slice(0, at) + piece + text.slice(at + length)
    }
    return text
  })
}
