/** The part of JSON Schema that the shapes produce. */
export interface JsonSchema {
  readonly type?: string;
  readonly description?: string;
  readonly enum?: readonly unknown[];
  readonly const?: unknown;
  readonly anyOf?: readonly JsonSchema[];
  readonly properties?: Readonly<Record<string, JsonSchema>>;
  readonly patternProperties?: Readonly<Record<string, JsonSchema>>;
  readonly additionalProperties?: JsonSchema | boolean;
  readonly required?: readonly string[];
  readonly items?: JsonSchema;
  readonly minItems?: number;
  readonly maxItems?: number;
  readonly minLength?: number;
  readonly maxLength?: number;
  readonly pattern?: string;
  readonly minimum?: number;
  readonly exclusiveMinimum?: number;
  readonly maximum?: number;
}

/** The schema of an object's key or an array's item. Undefined for a key that is not allowed. */
export function childSchema(schema: JsonSchema, key: string | number): JsonSchema | undefined {
  if (typeof key === "number") return schema.items ?? {};
  const { properties = {}, patternProperties = {}, additionalProperties = true } = schema;
  if (Object.hasOwn(properties, key)) return properties[key];
  for (const [pattern, child] of Object.entries(patternProperties)) {
    if (new RegExp(pattern).test(key)) return child;
  }
  return additionalProperties === true ? {} : additionalProperties || undefined;
}

export function choicesOf(schema: JsonSchema): readonly unknown[] | undefined {
  return "const" in schema ? [schema.const] : schema.enum;
}

/** What a value must be, in words, such as "a whole number from 1 to 64". */
export function expectation(schema: JsonSchema): string {
  if (schema.anyOf) return [...new Set(schema.anyOf.map(expectation))].join(" or ");
  const choices = choicesOf(schema);
  if (choices) return `one of ${choices.join(", ")}`;
  switch (schema.type) {
    case "boolean":
      return "true or false";
    case "integer":
      return `a whole number${range(schema)}`;
    case "number":
      return `a number${range(schema)}`;
    case "array":
      return `a list${size(schema.minItems, schema.maxItems, "item")}, such as [a, b]`;
    case "object":
      return "a mapping, written as key: value";
    default: {
      const pattern = schema.pattern ? ` that matches ${schema.pattern}` : "";
      return `text${size(schema.minLength, schema.maxLength, "character")}${pattern}`;
    }
  }
}

function range({ minimum, exclusiveMinimum, maximum }: JsonSchema): string {
  const upper = maximum === undefined ? "" : ` up to ${maximum}`;
  if (exclusiveMinimum !== undefined) return ` above ${exclusiveMinimum}${upper}`;
  if (minimum === undefined) return upper;
  return maximum === undefined ? ` of at least ${minimum}` : ` from ${minimum} to ${maximum}`;
}

function size(least: number | undefined, most: number | undefined, unit: string): string {
  if (most !== undefined) return ` of ${least ?? 0} to ${most} ${unit}s`;
  return least ? ` of at least ${least} ${unit}${least === 1 ? "" : "s"}` : "";
}
