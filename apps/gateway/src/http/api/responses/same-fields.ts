/** TypeScript lets an object have more fields than the type that it is assigned to. These types find such fields. */

type KeysOf<Union> = Union extends object ? keyof Union : never
type FieldOf<Union, Key> = Union extends object ? Union[Key & keyof Union] : never
type ItemOf<Union> = Union extends readonly (infer Item)[] ? Item : never

/** `never` for an index signature, and for a field that is always undefined and so is not in the JSON. */
type WrittenKey<A, Key extends keyof A> = string extends Key ? never : A[Key] extends undefined ? never : Key

/** The names of the fields, at any depth, that `A` has and `B` lacks. An index signature or `unknown` takes any. */
type ExtraFields<A, B> = unknown extends A | B
  ? never
  : A extends readonly (infer Item)[]
    ? ExtraFields<Item, ItemOf<B>>
    : A extends object
      ? {
          [Key in keyof A]-?: Key extends KeysOf<B>
            ? ExtraFields<A[Key], FieldOf<B, Key>>
            : WrittenKey<A, Key>
        }[keyof A]
      : never

type NoneOf<Fields, Problem extends string> = [Fields] extends [never] ? unknown : Record<Problem, Fields>

/** `unknown` if both have the same fields. Otherwise a type that no endpoint has, and whose error names the fields. */
export type SameFields<Result, Documented> = NoneOf<
  ExtraFields<Result, Documented>,
  'fieldsMissingInSchema'
> &
  NoneOf<ExtraFields<Documented, Result>, 'fieldsMissingInResult'>
