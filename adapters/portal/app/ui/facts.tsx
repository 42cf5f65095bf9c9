import type { ComponentChildren } from "preact";

/** Named values side by side. One that is null or undefined does not apply, and is left out. */
export function Facts({ of }: { of: Readonly<Record<string, ComponentChildren>> }) {
  const facts = Object.entries(of).filter(([, value]) => value !== null && value !== undefined);
  return (
    <dl class="facts">
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
