import type { ComponentChildren } from "preact";
import { RequestError } from "../api/request.ts";
import { ToolError } from "../api/tools.ts";
import type { Tone } from "./badge.tsx";

interface Props {
  readonly tone?: Tone;
  readonly title: ComponentChildren;
  readonly action?: ComponentChildren;
  readonly children?: ComponentChildren;
}

export function Notice({ tone = "neutral", title, action, children }: Props) {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <div>
        <p class="notice-title">{title}</p>
        {children && <p>{children}</p>}
      </div>
      {action}
    </div>
  );
}

/** Shows nothing without an error. A tool's error has the label and hint that an agent gets. */
export function ErrorNotice({ error, onRetry }: { error: unknown; onRetry?: () => void }) {
  if (error === undefined) return null;
  const retry = onRetry && (
    <button type="button" onClick={() => onRetry()}>
      Try again
    </button>
  );
  if (error instanceof ToolError) {
    return (
      <Notice tone="bad" title={<code>{error.code}</code>} action={retry}>
        {error.message}
      </Notice>
    );
  }
  const title = error instanceof RequestError ? error.message : "Something went wrong.";
  return <Notice tone="bad" title={title} action={retry} />;
}
