import {
  defineMappingTag,
  defineScalarTag,
  FAILSAFE_SCHEMA,
  loadAll,
  mergeTag,
  NOT_RESOLVED,
  nullCoreTag,
  realMapTag,
} from "js-yaml";

/** No value: `null`, `~` or nothing at all. As a key, it is simply a name with this spelling. */
export class Blank {
  readonly spelling: string;

  constructor(spelling: string) {
    this.spelling = spelling;
  }
}

/** A YAML value whose scalars are still text, and whose keys are in the file's order. */
export type Untyped = string | Blank | readonly Untyped[] | Map<string, Untyped>;

const blankTag = defineScalarTag(nullCoreTag.tagName, {
  ...nullCoreTag,
  resolve: (source, ...rest) =>
    nullCoreTag.resolve(source, ...rest) === null ? new Blank(source) : NOT_RESOLVED,
});

const nameOf = (key: unknown) => (key instanceof Blank ? key.spelling : key);

const namedMapTag = defineMappingTag<Map<unknown, unknown>>(realMapTag.tagName, {
  ...realMapTag,
  has: (map, key) => map.has(nameOf(key)),
  addPair(map, key, value) {
    if (typeof nameOf(key) !== "string") return "a name that starts with [ or { needs quotes";
    map.set(nameOf(key), value);
    return "";
  },
});

const SCHEMA = FAILSAFE_SCHEMA.withTags(blankTag, namedMapTag, mergeTag);

/** The documents in `text`. Throws a `YAMLException`. */
export function untypedYaml(text: string): Untyped[] {
  return loadAll(text, { schema: SCHEMA, maxAliases: 10_000 }) as Untyped[];
}
