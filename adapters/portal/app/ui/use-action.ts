import { useRef, useState } from "preact/hooks";

/** Something that a person asks for. Asking again while it runs does nothing. */
export function useAction<Input = void>(perform: (input: Input) => Promise<void>) {
  const [state, setState] = useState<{ busy: boolean; error?: unknown }>({ busy: false });
  const running = useRef(false);

  async function run(input: Input) {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    try {
      await perform(input);
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error });
    } finally {
      running.current = false;
    }
  }

  return { ...state, run };
}
