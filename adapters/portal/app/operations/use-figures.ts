import { useEffect, useRef, useState } from "preact/hooks";
import type { Period } from "./periods.ts";
import { type Figures, readFigures } from "./read-figures.ts";

interface Reading extends Figures {
  readonly period: Period;
  readonly busy: boolean;
  readonly error?: unknown;
}

/** Reads the figures when the period changes, and on `refresh`. It never polls. */
export function useFigures(period: Period) {
  const [reading, setReading] = useState<Reading>({ period, busy: true });
  const [round, setRound] = useState(0);
  const previous = useRef(Promise.resolve());

  useEffect(() => {
    let wanted = true;
    const add = (part: Partial<Reading>) => wanted && setReading((old) => ({ ...old, ...part }));

    async function read() {
      if (!wanted) return;
      try {
        for await (const figures of readFigures(period)) {
          if (!wanted) return;
          add(figures);
        }
        add({ busy: false });
      } catch (error) {
        add({ busy: false, error });
      }
    }

    setReading({ period, busy: true });
    // A reading that is no longer wanted still holds the slot until its statement ends.
    previous.current = previous.current.then(read);
    return () => {
      wanted = false;
    };
  }, [period, round]);

  return { reading, refresh: () => setRound((count) => count + 1) };
}
