const PATHS = {
  console: "M3 4h14v12H3zM6.5 8l2 2-2 2M10.5 12h3",
  catalog: "M3 4h14v12H3zM3 8h14M3 12h14M8 8v8",
  approvals: "M10 3a7 7 0 1 0 0 14 7 7 0 0 0 0-14M7 10.2l2.2 2.2L13 8",
  operations: "M4 16v-5M8 16V4M12 16V8M16 16v-3",
  tokens: "M6.5 10a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7M9 11l7.5-7.5M14 6l2.5 2.5",
  grant: "M10 2.5l6 2.2V10c0 3.4-2.6 6-6 7.5C6.6 16 4 13.4 4 10V4.7z",
  leave: "M8 4H4v12h4M8.5 10H17M14 7l3 3-3 3",
};

/** Decoration only: the control around it carries the name. */
export function Icon({ name }: { name: keyof typeof PATHS }) {
  return (
    <svg class="icon" viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
