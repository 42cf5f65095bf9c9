import { WeirError } from "../errors.ts";
import type { Governor } from "../governance/governor.ts";
import type { Tool } from "./tool.ts";

/** `data__approvals`, where approvals are configured. It can show them, but never decide one. */
export function approvalTools({ approvals }: Pick<Governor, "approvals">): Tool[] {
  const tool: Tool = {
    name: "data__approvals",
    title: "List approvals",
    description: "List calls held for approval, pending first. Metadata only.",
    inputSchema: { type: "object", properties: {}, additionalProperties: false },
    permits: ({ principal }, route) => route === "admin" && principal.kind === "admin",
    prepare(_input, authority, attempt) {
      if (!tool.permits(authority, attempt.route)) {
        throw new WeirError("access_denied", { hint: "This tool is on /mcp/admin only." });
      }
      return {
        tables: [],
        run: async () => ({ approvals: await approvals.listMetadata(authority) }),
      };
    },
  };
  return approvals.configured ? [tool] : [];
}
