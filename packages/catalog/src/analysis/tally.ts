/** Gives the words or terms of a table their numbers in one segment, and sums up their weights in one tool at a time. */
export class Tally<Item extends { number: number }> {
  /** By number in the segment. */
  items: Item[] = []
  /** The numbers of those that the present tool has, in the order in which they first came. */
  ofTool: number[] = []
  private sums: number[] = []
  /** By number in the table: 1 more than the number in the segment, or 0. It is several times faster than a Map. */
  private readonly numbers: number[] = []

  /** An item that is new gets the next number. */
  numberOf(item: Item): number {
    while (this.numbers.length <= item.number) this.numbers.push(0)
    const known = this.numbers[item.number]
    if (known) return known - 1
    this.items.push(item)
    this.sums.push(0)
    this.numbers[item.number] = this.items.length
    return this.items.length - 1
  }

  /** The weight must be above 0. */
  add(item: Item, weight: number): void {
    const number = this.numberOf(item)
    const before = this.sumOf(number)
    if (before === 0) this.ofTool.push(number)
    this.sums[number] = before + weight
  }

  sumOf(number: number): number {
    return this.sums[number] ?? 0
  }

  startSegment(): void {
    for (const { number } of this.items) this.numbers[number] = 0
    this.items = []
    this.ofTool = []
    this.sums = []
  }

  startTool(): void {
    for (const number of this.ofTool) this.sums[number] = 0
    this.ofTool = []
  }
}
