import { ToolprismError } from '@toolprism/catalog'
import { EVENT_ID, getScalarValue, parseEvents } from 'js-yaml'

const MAX_SHOWN = 20

export type Path = readonly PropertyKey[]

interface Place {
  offset: number
  /** A scalar as it was written, before YAML made a number of it. */
  written?: string
}

/** Collects what is wrong with a catalog file, each with its line, so that all of it is reported at once. */
export class ValidationErrors {
  private readonly found: { line: number; text: string }[] = []
  private readonly places: Map<string, Place>

  constructor(
    private readonly label: string,
    private readonly text: string,
  ) {
    this.places = placesIn(text)
  }

  written(path: Path): string | undefined {
    return this.places.get(keyOf(path))?.written
  }

  add(path: Path, message: string): void {
    const place = path.length > 0 ? `${path.map(String).join('.')}: ` : ''
    this.found.push({ line: this.lineOf(path), text: place + message })
  }

  throwIfAny(): void {
    if (this.found.length === 0) return
    const lines = this.found
      .toSorted((a, b) => a.line - b.line)
      .slice(0, MAX_SHOWN)
      .map(({ line, text }) => `${this.label}, line ${line}: ${text}`)
    const more = this.found.length > MAX_SHOWN ? [`… and ${this.found.length - MAX_SHOWN} more.`] : []
    throw new ToolprismError('invalid', [...lines, ...more, 'Nothing was changed.'].join('\n'))
  }

  /** What is missing, or came through an alias, has the line of the nearest entry around it. */
  private lineOf(path: Path): number {
    const place = this.places.get(keyOf(path))
    if (!place) return path.length > 0 ? this.lineOf(path.slice(0, -1)) : 1
    return this.text.slice(0, place.offset).split(/\r\n?|\n/).length
  }
}

function keyOf(path: Path): string {
  return JSON.stringify(path.map(String))
}

function placesIn(text: string): Map<string, Place> {
  const places = new Map<string, Place>()
  const open: { path: Path; isMapping: boolean; count: number; key: string }[] = []
  for (const event of eventsOf(text)) {
    if (event.type === EVENT_ID.DOCUMENT) continue
    if (event.type === EVENT_ID.POP) {
      open.pop()
      continue
    }
    const written = event.type === EVENT_ID.SCALAR ? getScalarValue(text, event) : undefined
    const offset =
      'valueStart' in event ? event.valueStart : 'start' in event ? event.start : event.anchorStart
    const parent = open.at(-1)
    const index = parent ? parent.count++ : 0
    if (parent?.isMapping && index % 2 === 0) parent.key = written ?? ''
    const path = parent ? [...parent.path, parent.isMapping ? parent.key : index] : []
    // A value keeps the line of its key.
    places.set(keyOf(path), { offset: places.get(keyOf(path))?.offset ?? Math.max(0, offset), written })
    if ('start' in event) open.push({ path, isMapping: event.type === EVENT_ID.MAPPING, count: 0, key: '' })
  }
  return places
}

/** JSON with comments is a valid catalog file, but no YAML. Its mistakes then have only their paths. */
function eventsOf(text: string): ReturnType<typeof parseEvents> {
  try {
    return parseEvents(text, {})
  } catch {
    return []
  }
}
