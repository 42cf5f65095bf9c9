import { useState } from "preact/hooks";
import { TOOL_NAMES, type ToolName } from "../../../../src/access/authority.ts";
import { createToken, type IssuedToken } from "../api/tokens.ts";
import { Card } from "../ui/card.tsx";
import { Field } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { ErrorNotice } from "../ui/notice.tsx";
import { useAction } from "../ui/use-action.ts";

export function TokenForm({ onCreated }: { onCreated: (token: IssuedToken) => void }) {
  const [label, setLabel] = useState("");
  const [tools, setTools] = useState<readonly ToolName[]>(TOOL_NAMES);

  // To the server an empty scope means every tool, so no ticks must never be sent as one.
  const hasTools = tools.length > 0;
  const creation = useAction(async () => {
    if (!hasTools) return;
    const scope = tools.length === TOOL_NAMES.length ? [] : tools;
    onCreated(await createToken({ label: label.trim(), tools: scope }));
  });

  const tick = (tool: ToolName, ticked: boolean) =>
    setTools(TOOL_NAMES.filter((name) => (name === tool ? ticked : tools.includes(name))));

  return (
    <Card title="Create a token">
      <Form class="padded stack" onSubmit={creation.run}>
        <Field label="Label">
          <input
            autocomplete="off"
            placeholder="Where it will be used"
            value={label}
            onInput={(event) => setLabel(event.currentTarget.value)}
          />
        </Field>
        <fieldset>
          <legend>Tools that it may call</legend>
          <div class="ticks">
            {TOOL_NAMES.map((tool) => (
              <label key={tool}>
                <input
                  type="checkbox"
                  checked={tools.includes(tool)}
                  onChange={(event) => tick(tool, event.currentTarget.checked)}
                />
                <code>{tool}</code>
              </label>
            ))}
          </div>
        </fieldset>
        <ErrorNotice error={creation.error} />
        <div class="row">
          <button type="submit" class="primary" aria-disabled={creation.busy || !hasTools}>
            Create token
          </button>
          <p class="muted small" role="status">
            {hasTools
              ? "It can never do more than your grant allows."
              : "Choose at least one tool."}
          </p>
        </div>
      </Form>
    </Card>
  );
}
