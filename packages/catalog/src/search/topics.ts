import type { Lexicon } from './lexicon.ts'
import type { ToolFacts, TopicText } from './search-types.ts'
import { groupTopicName } from './topic-texts.ts'
import { groupWords, platformWords, type TopicWords } from './topic-words.ts'

/** A source, a family or a group. Its words count for each of its tools, and are stored once. */
export class Topic {
  readonly toolIds = new Set<number>()
  /** How many of the tools have it as their family. */
  familySize = 0
  isDescribed = false
  words: TopicWords = { names: new Map(), terms: new Map(), nameWords: [] }

  constructor(readonly name: string) {}

  hasToolIn(inScope: (id: number) => boolean): boolean {
    for (const id of this.toolIds) if (inScope(id)) return true
    return false
  }
}

const NONE: ReadonlySet<Topic> = new Set()

/** The topics, by their names and by their terms. One lasts while it has a tool or a text. */
export class Topics {
  private readonly topics = new Map<string, Topic>()
  private readonly byNameKey = new Map<string, Set<Topic>>()
  private readonly byTerm = new Map<string, Set<Topic>>()

  private readonly termOf = (word: string): string => this.lexicon.termOf(word)

  constructor(private readonly lexicon: Lexicon) {}

  named(key: string): ReadonlySet<Topic> {
    return this.byNameKey.get(key) ?? NONE
  }

  withTerm(term: string): ReadonlySet<Topic> {
    return this.byTerm.get(term) ?? NONE
  }

  /** The largest first. */
  families(): Topic[] {
    return [...this.topics.values()].filter(({ familySize }) => familySize > 0).sort(largestFirst)
  }

  /** Returns the tool's topics, its family first. */
  add(id: number, { family, source, group }: ToolFacts): Topic[] {
    const topics = [...new Set([family, source, groupTopicName(source, group)])].map((name) =>
      this.open(name),
    )
    for (const topic of topics) topic.toolIds.add(id)
    this.open(family).familySize++
    return topics
  }

  /** `topics` are those that `add` returned. */
  remove(id: number, topics: readonly Topic[]): void {
    if (topics[0]) topics[0].familySize--
    for (const topic of topics) {
      topic.toolIds.delete(id)
      this.closeIfUnused(topic)
    }
  }

  describe(text: TopicText): void {
    const topic = this.open(text.name)
    topic.isDescribed = true
    this.setWords(topic, text)
  }

  /** Leaves the topic only its name. */
  forgetText(name: string): void {
    const topic = this.open(name)
    topic.isDescribed = false
    this.setWords(topic, { name })
    this.closeIfUnused(topic)
  }

  private open(name: string): Topic {
    const known = this.topics.get(name)
    if (known) return known
    const topic = new Topic(name)
    this.topics.set(name, topic)
    this.setWords(topic, { name })
    return topic
  }

  private closeIfUnused(topic: Topic): void {
    if (topic.isDescribed || topic.toolIds.size > 0) return
    this.unlist(topic)
    this.topics.delete(topic.name)
  }

  private setWords(topic: Topic, text: TopicText): void {
    this.unlist(topic)
    topic.words = text.name.includes('/') ? groupWords(text, this.termOf) : platformWords(text, this.termOf)
    for (const key of topic.words.names.keys()) addTo(this.byNameKey, key, topic)
    for (const term of topic.words.terms.keys()) addTo(this.byTerm, term, topic)
    // In the lexicon, so that a typo in a platform's name can be corrected.
    for (const word of topic.words.nameWords)
      this.lexicon.retain(this.lexicon.intern(word, this.termOf(word)))
  }

  private unlist(topic: Topic): void {
    for (const key of topic.words.names.keys()) removeFrom(this.byNameKey, key, topic)
    for (const term of topic.words.terms.keys()) removeFrom(this.byTerm, term, topic)
    for (const word of topic.words.nameWords)
      this.lexicon.release(this.lexicon.intern(word, this.termOf(word)))
  }
}

export function largestFirst(a: Topic, b: Topic): number {
  return b.familySize - a.familySize || (a.name < b.name ? -1 : 1)
}

function addTo(table: Map<string, Set<Topic>>, key: string, topic: Topic): void {
  table.set(key, (table.get(key) ?? new Set<Topic>()).add(topic))
}

function removeFrom(table: Map<string, Set<Topic>>, key: string, topic: Topic): void {
  const topics = table.get(key)
  topics?.delete(topic)
  if (topics?.size === 0) table.delete(key)
}
