import type { TargetedKeyboardEvent } from "preact";
import type { Profile } from "../../../../src/config/limits.ts";
import { Field } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { ParameterFields } from "./parameter-fields.tsx";
import type { Draft } from "./use-draft.ts";

const PROFILE_TITLES: Record<Profile, string> = { interactive: "Interactive", report: "Report" };
const EXAMPLE = "SELECT outcome, count(*) FROM data_query_executions GROUP BY outcome";
const VISIBLE_LINES = { least: 5, most: 20 };

interface Props {
  readonly draft: Draft;
  readonly running: boolean;
  readonly onEdit: (change: Partial<Draft>) => void;
  readonly onRun: () => void;
  readonly onCancel: () => void;
}

export function Editor({ draft, running, onEdit, onRun, onCancel }: Props) {
  const lines = draft.sql.split("\n", VISIBLE_LINES.most).length;
  return (
    <Form class="card editor" onSubmit={onRun}>
      <textarea
        aria-label="SQL"
        aria-keyshortcuts="Control+Enter Meta+Enter"
        autocomplete="off"
        autocapitalize="none"
        spellcheck={false}
        required
        rows={Math.max(lines, VISIBLE_LINES.least)}
        placeholder={EXAMPLE}
        value={draft.sql}
        onInput={(event) => onEdit({ sql: event.currentTarget.value })}
        onKeyDown={submitOnShortcut}
      />
      <ParameterFields draft={draft} onEdit={onEdit} />
      <div class="toolbar">
        <Field label="Profile">
          <select
            value={draft.profile}
            onChange={(event) => onEdit({ profile: event.currentTarget.value as Profile })}
          >
            {Object.entries(PROFILE_TITLES).map(([profile, title]) => (
              <option key={profile} value={profile}>
                {title}
              </option>
            ))}
          </select>
        </Field>
        <Field label="Row limit">
          <input
            type="number"
            min={1}
            placeholder="Default"
            value={draft.limit}
            onInput={(event) => onEdit({ limit: event.currentTarget.value })}
          />
        </Field>
        <div class="row">
          {running ? (
            <button type="button" onClick={onCancel}>
              Cancel
            </button>
          ) : (
            <kbd>Ctrl + Enter</kbd>
          )}
          <button type="submit" class="primary" aria-disabled={running}>
            Run
          </button>
        </div>
      </div>
    </Form>
  );
}

function submitOnShortcut(event: TargetedKeyboardEvent<HTMLTextAreaElement>) {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}
