import type { ComponentChildren } from "preact";
import { ErrorNotice } from "./notice.tsx";
import type { Resource } from "./use-resource.ts";

interface Props<Value> {
  readonly resource: Resource<Value>;
  readonly children: (value: Value) => ComponentChildren;
}

/** A resource's content, or why there is none yet. */
export function Loaded<Value>({ resource: { value, error, reload }, children }: Props<Value>) {
  return (
    <>
      <ErrorNotice error={error} onRetry={reload} />
      {value === undefined ? error === undefined && <Loading /> : children(value)}
    </>
  );
}

export function Loading({ children = "Loading…" }: { children?: string }) {
  return (
    <p class="loading" role="status">
      {children}
    </p>
  );
}
