import { respond } from "./responses.ts";

export interface PortalAsset {
  readonly body: string | Uint8Array<ArrayBuffer>;
  readonly contentType: string;
}

/** Finds the portal's file for a URL path, such as `/`. The path is the caller's, undecoded. */
export type Portal = (path: string) => Promise<PortalAsset | undefined>;

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

/** Serves the portal's files, and leaves any other path unanswered. */
export function portalRoute(portal: Portal) {
  return async (request: Request): Promise<Response | undefined> => {
    const asset = await portal(new URL(request.url).pathname);
    if (!asset) return undefined;
    return respond(200, asset.body, {
      "content-type": asset.contentType,
      "content-security-policy": CONTENT_SECURITY_POLICY,
      "cross-origin-opener-policy": "same-origin",
      "cross-origin-resource-policy": "same-origin",
      "referrer-policy": "same-origin",
      "x-frame-options": "DENY",
    });
  };
}
