import { type TypedValue, VALUE_TYPES } from "../../../../src/values/typed-value.ts";
import { BLANK_ENTRY, type ParameterEntry, parameterNames } from "./parameters.ts";
import type { Draft } from "./use-draft.ts";

const PLACEHOLDERS: Record<TypedValue["type"], string> = {
  integer: "A whole number",
  real: "A number, with a point for decimals",
  text: "Text, without quotes",
  blob: "Base64",
  null: "NULL",
};

interface Props {
  readonly draft: Draft;
  readonly onEdit: (change: Partial<Draft>) => void;
}

/** A type and a value for each `:name` in the SQL. */
export function ParameterFields({ draft: { sql, entries }, onEdit }: Props) {
  const names = parameterNames(sql);
  if (names.length === 0) return null;

  function fields(name: string) {
    const entry = entries.get(name) ?? BLANK_ENTRY;
    const change = (part: Partial<ParameterEntry>) =>
      onEdit({ entries: new Map(entries).set(name, { ...entry, ...part }) });
    return (
      <div key={name} class="parameter">
        <code>:{name}</code>
        <select
          aria-label={`Type of ${name}`}
          value={entry.type}
          onChange={(event) => change({ type: event.currentTarget.value as TypedValue["type"] })}
        >
          {VALUE_TYPES.map((type) => (
            <option key={type}>{type}</option>
          ))}
        </select>
        <input
          aria-label={`Value of ${name}`}
          autocomplete="off"
          autocapitalize="none"
          spellcheck={false}
          placeholder={PLACEHOLDERS[entry.type]}
          disabled={entry.type === "null"}
          value={entry.type === "null" ? "" : entry.text}
          onInput={(event) => change({ text: event.currentTarget.value })}
        />
      </div>
    );
  }

  return (
    <fieldset class="parameters" aria-label="Parameters">
      {names.map(fields)}
    </fieldset>
  );
}
