import { useEffect, useRef, useState } from "preact/hooks";

/** Something read from the server. Until the first reply it has neither a value nor an error. */
export interface Resource<Value> {
  readonly value?: Value;
  /** Why the latest read failed. An earlier value stays. */
  readonly error?: unknown;
  reload(): Promise<void>;
  set(value: Value): void;
}

/** Reads once on mounting, and again on request. A late reply never replaces a newer one. */
export function useResource<Value>(load: () => Promise<Value>): Resource<Value> {
  const [state, setState] = useState<{ value?: Value; error?: unknown }>({});
  const latest = useRef(0);

  async function reload() {
    const turn = ++latest.current;
    setState((old) => (old.value === undefined ? {} : old));
    const outcome = await load().then(
      (value) => ({ value, error: undefined }),
      (error: unknown) => ({ error }),
    );
    if (turn === latest.current) setState((old) => ({ ...old, ...outcome }));
  }

  function set(value: Value) {
    latest.current++;
    setState({ value });
  }

  useEffect(() => void reload(), []);
  return { ...state, reload, set };
}
