import { useEffect, useRef, useState } from "preact/hooks";

const FEEDBACK_MS = 2000;

/** Text with a button that copies it. `name` says what it is. */
export function Copyable({ name, text }: { name: string; text: string }) {
  const block = useRef<HTMLPreElement>(null);
  const [feedback, setFeedback] = useState<string>();

  useEffect(() => {
    if (!feedback) return;
    const timer = setTimeout(() => setFeedback(undefined), FEEDBACK_MS);
    return () => clearTimeout(timer);
  }, [feedback]);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setFeedback("Copied");
    } catch {
      // A page on plain HTTP has no clipboard, so the person is left one keystroke to do.
      if (block.current) getSelection()?.selectAllChildren(block.current);
      setFeedback("Selected");
    }
  }

  return (
    <figure class="copyable" aria-label={name}>
      <pre ref={block}>{text}</pre>
      <button type="button" aria-live="polite" onClick={copy}>
        {feedback ?? "Copy"}
        <span class="visually-hidden"> {name}</span>
      </button>
    </figure>
  );
}
