import { expect, test } from 'vitest'
import { parseQueries } from './labelled-queries.ts'

const LINE = '{"query": "plant a tree", "relevant": ["plant"]}'
const QUERY = { query: 'plant a tree', relevant: ['plant'] }

test.each([
  `${LINE}\r\n\r\n${LINE}`,
  `${LINE},\n${LINE},\n`,
  `${LINE.replace('}', ',}')}\n${LINE}`,
  `// Ours\n${LINE}\n# Theirs\n${LINE}`,
  `\`\`\`json\n${LINE}\n${LINE}\n\`\`\`\n`,
  `[\n${LINE},\n${LINE}\n]`,
  `# Ours\n- ${LINE}\n- ${LINE}`,
])('%j holds two queries', (text) => {
  expect(parseQueries(text, 'queries')).toEqual([QUERY, QUERY])
})

test('a broken line is named', () => {
  expect(() => parseQueries(`# Ours\n${LINE}\n{"query":`, 'queries')).toThrow('line 3')
})
