/** An allowance of steps or bytes for work whose cost its input chooses. */
export class Budget {
  /** `refusal` makes the error that is thrown when more is spent than there is. */
  constructor(
    public left: number,
    readonly refusal: () => Error,
  ) {}

  spend(amount: number): void {
    this.left -= amount
    if (this.left < 0) throw this.refusal()
  }
}

export function noBudget(): Budget {
  return new Budget(Infinity, () => new RangeError('A budget without an end was spent.'))
}
