import { stem } from '../analysis/words.ts'
import type { Lexicon, LexiconWord } from './lexicon.ts'
import { addTo, removeFrom } from './lists-by-key.ts'
import type { ToolFacts, TopicText } from './search-types.ts'
import { groupTopicName } from './topic-texts.ts'
import { groupWords, NO_WORDS, platformWords, type TopicWords } from './topic-words.ts'

/** A source, a family or a group. Its words count for each of its tools, and are stored once. */
export class Topic {
  readonly toolIds = new Set<number>()
  /** How many of the tools have it as their family. */
  familySize = 0
  isDescribed = false
  words: TopicWords = NO_WORDS

  constructor(readonly name: string) {}

  hasToolIn(inScope: (id: number) => boolean): boolean {
    for (const id of this.toolIds) if (inScope(id)) return true
    return false
  }
}

type TopicFacts = Pick<ToolFacts, 'family' | 'source' | 'group'>

const NONE: readonly Topic[] = []

/** The topics, by their names and by their terms. One lasts while it has a tool or a text. */
export class Topics {
  private readonly topics = new Map<string, Topic>()
  private readonly byNameKey = new Map<string, Topic[]>()
  private readonly byTerm = new Map<string, Topic[]>()

  /** The last tool that was added, with its topics. Tools come sorted by name, so the next often has the same. */
  private last: { facts: TopicFacts; topics: readonly Topic[] } | undefined

  constructor(private readonly lexicon: Lexicon) {}

  named(key: string): readonly Topic[] {
    return this.byNameKey.get(key) ?? NONE
  }

  withTerm(term: string): readonly Topic[] {
    return this.byTerm.get(term) ?? NONE
  }

  /** The largest first. */
  families(): Topic[] {
    return [...this.topics.values()].filter(({ familySize }) => familySize > 0).sort(largestFirst)
  }

  /** Returns the tool's topics, its family first. */
  add(id: number, facts: TopicFacts): readonly Topic[] {
    const topics = this.topicsOf(facts)
    for (const topic of topics) topic.toolIds.add(id)
    if (topics[0]) topics[0].familySize++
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
    const topic = this.topics.get(text.name) ?? new Topic(text.name)
    this.topics.set(text.name, topic)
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

  private topicsOf({ family, source, group }: TopicFacts): readonly Topic[] {
    const { last } = this
    if (last?.facts.group === group && last.facts.family === family && last.facts.source === source)
      return last.topics
    const platforms = family === source ? [family] : [family, source]
    const topics = [...platforms, groupTopicName(source, group)].map((name) => this.open(name))
    this.last = { facts: { family, source, group }, topics }
    return topics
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
    this.last = undefined
  }

  private setWords(topic: Topic, text: TopicText): void {
    this.unlist(topic)
    topic.words = text.name.includes('/') ? groupWords(text) : platformWords(text)
    for (const key of topic.words.names.keys()) addTo(this.byNameKey, key, topic)
    for (const term of topic.words.terms.keys()) addTo(this.byTerm, term, topic)
    // In the lexicon, so that a typo in a platform's name can be corrected.
    for (const word of topic.words.nameWords) this.lexicon.retain(this.lexiconWord(word))
  }

  private unlist(topic: Topic): void {
    for (const key of topic.words.names.keys()) removeFrom(this.byNameKey, key, topic)
    for (const term of topic.words.terms.keys()) removeFrom(this.byTerm, term, topic)
    for (const word of topic.words.nameWords) this.lexicon.release(this.lexiconWord(word))
  }

  private lexiconWord(text: string): LexiconWord {
    return this.lexicon.find(text) ?? this.lexicon.add(text, stem(text))
  }
}

export function largestFirst(a: Topic, b: Topic): number {
  return b.familySize - a.familySize || (a.name < b.name ? -1 : 1)
}
