import { type } from "arktype";
import { LRUCache } from "lru-cache";
import { ScopeShape } from "../config/scope.ts";
import type { StateRow, StateValue } from "../state/state-store.ts";
import { type Grant, type Principal, ROLES, type Role, type Scope } from "./authority.ts";

export interface Account {
  /** Immutable, and never used again. */
  readonly id: string;
  /** An email, or a service account's plain name. */
  readonly name: string;
  readonly role: Role;
  readonly disabled: boolean;
  /** Unix nanoseconds. */
  readonly createdAt: bigint;
}

export const ACCOUNT_COLUMNS = "id, name, role, disabled, created_at";
export const EMPTY_SCOPE: Scope = { capabilities: [], datasets: [], content: false };

export function readAccount(row: StateRow): Account {
  const role = readRole(row.role);
  return {
    id: String(row.id),
    name: String(row.name),
    role: role ?? "viewer",
    disabled: row.disabled !== 0n || !role,
    createdAt: readInteger(row.created_at),
  };
}

export function principalOf(
  tenantId: string,
  { id, name, role }: Pick<Account, "id" | "name" | "role">,
): Principal {
  const [applicationId, email] = role === "service" ? [name, ""] : ["", name];
  return { tenantId, subjectId: id, kind: role, applicationId, email };
}

export function readRole(value: StateValue | undefined): Role | undefined {
  return ROLES.find((role) => role === value);
}

/** Every call reads its grant, and few grants differ, so each text is checked once. */
const scopes = new LRUCache<string, Scope>({
  max: 1000,
  memoMethod(text) {
    const scope = ScopeShape(readJson(text));
    return scope instanceof type.errors ? EMPTY_SCOPE : scope;
  },
});

/** Whatever is malformed reads as the value that confers least. */
export function readGrant(row: StateRow | undefined): Grant | undefined {
  if (typeof row?.revision !== "bigint") return undefined;
  return {
    revision: row.revision,
    scope: scopes.memo(String(row.scope)),
    expiresAt: readInteger(row.expires_at),
    revoked: row.revoked !== 0n,
  };
}

/** A tool scope, or undefined if it is malformed. That must never pass for the empty list. */
export function readTools(value: StateValue | undefined): string[] | undefined {
  const tools = readJson(value);
  return Array.isArray(tools) && tools.every((tool) => typeof tool === "string")
    ? tools
    : undefined;
}

export function readInteger(value: StateValue | undefined): bigint {
  return typeof value === "bigint" ? value : 0n;
}

export function readJson(value: StateValue | undefined): unknown {
  try {
    return JSON.parse(String(value));
  } catch {
    return undefined;
  }
}
