import { HttpError } from "./responses.ts";

const HOST = /^(\[[0-9a-f:.]+\]|[a-z0-9_.-]+?)\.?(?::(\d{1,5}))?$/;
const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|\[::1\])$/;
const IP_ADDRESS = /^(\d{1,3}(\.\d{1,3}){3}|\[.*\])$/;
const WEB_ORIGIN = /^https?:\/\/(.*)$/;

interface Host {
  readonly name: string;
  readonly port: string | undefined;
}

/** Judges where a request was sent, and which page sent it. */
export interface Sites {
  /**
   * Refuses a foreign `Host` or `Origin`, which is how DNS rebinding and hostile pages show.
   * `anyAddress` also admits a `Host` that is an IP address, as a load balancer's probe has.
   */
  requireKnown(request: Request, options?: { readonly anyAddress: boolean }): void;
  /**
   * Refuses what a browser sent for any page but Weir's own. `SameSite` alone does not do: it
   * counts every port of a host as one site.
   */
  requireOwnPage(request: Request): void;
}

/** `hosts` are the public names accepted besides loopback. One without a port takes any port. */
export function createSites(hosts: readonly string[]): Sites {
  const configured = hosts.flatMap((host) => parseHost(host) ?? []);
  const isPublic = (host: Host | undefined) =>
    configured.some(
      ({ name, port }) => name === host?.name && (!port || !host.port || port === host.port),
    );
  const isKnown = (host: Host | undefined) => isLoopback(host) || isPublic(host);

  function isOwnPage(request: Request): boolean {
    const site = request.headers.get("sec-fetch-site");
    if (site !== null) return site === "same-origin" || site === "none";
    const origin = request.headers.get("origin");
    if (origin === null) return true;
    const [page, target] = [hostOfOrigin(origin), hostOf(request)];
    // A proxy that rewrites `Host` leaves only the public name to compare with.
    if (isLoopback(target) && isPublic(page) && !isLoopback(page)) return true;
    const implied = origin.startsWith("https:") ? "443" : "80";
    return page?.name === target?.name && (page?.port ?? implied) === (target?.port ?? implied);
  }

  return {
    requireKnown(request, options) {
      const host = hostOf(request);
      if (!isKnown(host) && !(options?.anyAddress && IP_ADDRESS.test(host?.name ?? ""))) {
        const advice = "This server does not answer to that name. Add it to hosts in weir.yaml.";
        throw new HttpError(403, "unknown_host", advice);
      }
      const origin = request.headers.get("origin");
      if (origin !== null && !isKnown(hostOfOrigin(origin))) throw crossSite();
    },
    requireOwnPage(request) {
      if (!isOwnPage(request)) throw crossSite();
    },
  };
}

/** Whether the browser is on HTTPS. Where a proxy hides that, a public name is taken to be. */
export function isServedSecurely(request: Request): boolean {
  const origin = request.headers.get("origin");
  if (origin !== null) return origin.startsWith("https:");
  return (
    request.url.startsWith("https:") ||
    request.headers.get("x-forwarded-proto") === "https" ||
    !isLoopback(hostOf(request))
  );
}

function crossSite(): HttpError {
  return new HttpError(403, "cross_site_request", "Requests from other sites are refused.");
}

function isLoopback(host: Host | undefined): boolean {
  return host !== undefined && LOOPBACK.test(host.name);
}

function hostOf(request: Request): Host | undefined {
  return parseHost(request.headers.get("host") ?? new URL(request.url).host);
}

function hostOfOrigin(origin: string): Host | undefined {
  return parseHost(WEB_ORIGIN.exec(origin)?.[1] ?? "");
}

function parseHost(text: string): Host | undefined {
  const [, name, port] = HOST.exec(text.toLowerCase()) ?? [];
  return name === undefined ? undefined : { name, port };
}
