import { COLLECTION_STYLE, EVENT_ID, type Event, getScalarValue, parseEvents } from "js-yaml";

/** Where a value is written. Offsets count UTF-16 code units; that of an empty value is -1. */
export interface Outline {
  readonly kind: "block" | "flow" | "scalar" | "alias";
  readonly start: number;
  /** The end of the last scalar or alias that was read up to and including this value. */
  readonly end: number;
  /** Where the next key or item after this value starts, if any does. */
  readonly next: number | undefined;
  /** A mapping's entries by key, or a list's items by index. */
  readonly children: ReadonlyMap<string, { readonly start: number; readonly value: Outline }>;
}

/** The positions in a document that is known to parse. Undefined if it is empty. */
export function yamlOutline(text: string): Outline | undefined {
  const events = parseEvents(text, {}).filter(({ type }) => type !== EVENT_ID.DOCUMENT);
  let index = 0;
  let end = 0;

  function read(event: Event): Outline {
    const children = new Map<string, { start: number; value: Outline }>();
    let kind: Outline["kind"] = event.type === EVENT_ID.ALIAS ? "alias" : "scalar";
    if (event.type === EVENT_ID.SCALAR) end = Math.max(end, event.valueEnd);
    if (event.type === EVENT_ID.ALIAS) end = event.anchorEnd;
    if (event.type === EVENT_ID.MAPPING || event.type === EVENT_ID.SEQUENCE) {
      kind = event.style === COLLECTION_STYLE.FLOW ? "flow" : "block";
      for (let item = take(); item; item = take()) {
        const first = read(item);
        const value = event.type === EVENT_ID.MAPPING ? take() : undefined;
        const key =
          value && item.type === EVENT_ID.SCALAR ? getScalarValue(text, item) : `${children.size}`;
        children.set(key, { start: first.start, value: value ? read(value) : first });
      }
    }
    let ahead = index;
    while (events[ahead]?.type === EVENT_ID.POP) ahead += 1;
    return { kind, start: startOf(event) ?? -1, end, next: startOf(events[ahead]), children };
  }

  /** The next event of the current collection, or undefined at its end. */
  function take(): Event | undefined {
    const event = events[index++];
    return event?.type === EVENT_ID.POP ? undefined : event;
  }

  const root = take();
  return root && read(root);
}

function startOf(event: Event | undefined): number | undefined {
  switch (event?.type) {
    case EVENT_ID.SCALAR:
      return event.valueStart;
    case EVENT_ID.ALIAS:
      return event.anchorStart;
    case EVENT_ID.MAPPING:
    case EVENT_ID.SEQUENCE:
      return event.start;
    default:
      return undefined;
  }
}
