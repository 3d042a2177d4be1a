import type { PortableSchema } from '../model/edition.ts'

/** What fewer tools share may be what their whole task is about. */
const MIN_SHARING_TOOLS = 5

/** Counts the optional arguments of a source's tools, to find those that say nothing about any one of them. */
export class SharedArguments {
  private readonly toolCounts = new Map<string, number>()
  private total = 0

  add({ properties, required }: PortableSchema): void {
    this.total++
    const isRequired = new Set(required)
    for (const name of Object.keys(properties)) {
      if (!isRequired.has(name)) this.toolCounts.set(name, (this.toolCounts.get(name) ?? 0) + 1)
    }
  }

  names(): string[] {
    const shared = [...this.toolCounts].filter(
      ([, tools]) => tools >= MIN_SHARING_TOOLS && tools > this.total / 2,
    )
    return shared.map(([name]) => name).sort()
  }
}
