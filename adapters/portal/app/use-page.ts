import { useEffect, useState } from "preact/hooks";
import type { Role } from "../../../src/access/authority.ts";

const PAGES = [
  { id: "console", title: "SQL console", adminOnly: true },
  { id: "catalog", title: "Catalog", adminOnly: false },
  { id: "approvals", title: "Approvals", adminOnly: false },
  { id: "operations", title: "Operations", adminOnly: true },
  { id: "tokens", title: "Tokens", adminOnly: false },
  { id: "grant", title: "SQL grant", adminOnly: true },
] as const;

export type Page = (typeof PAGES)[number];

export const linkTo = (id: Page["id"]) => `#/${id}`;

/** The pages that a role can use, and the one that the address names, or else the first. */
export function usePage(role: Role): { pages: readonly Page[]; current: Page } {
  const [hash, setHash] = useState(location.hash);
  const pages = PAGES.filter(({ adminOnly }) => role === "admin" || !adminOnly);
  const current = pages.find(({ id }) => linkTo(id) === hash) ?? pages[0] ?? PAGES[1];

  useEffect(() => {
    const follow = () => setHash(location.hash);
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);

  useEffect(() => {
    document.title = `${current.title} · Weir`;
  }, [current]);

  return { pages, current };
}
