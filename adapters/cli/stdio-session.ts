import { answer } from "../../src/http/mcp/answer.ts";
import {
  errorReply,
  INVALID_REQUEST,
  type RequestId,
  type RpcReply,
  type RpcRequest,
  readMessage,
} from "../../src/http/mcp/json-rpc.ts";
import type { Services } from "../../src/services.ts";
import { MAX_REQUEST_BYTES } from "../../src/tools/arguments.ts";

/** Each waiting call holds its arguments in memory. */
const MAX_OPEN_REQUESTS = 256;
const SERVER_BUSY = -32000;
const CARRIAGE_RETURN = 0x0d;
/** The reason of an abort that the client asked for. It expects no reply then. */
const WITHDRAWN = Symbol("withdrawn");

/** One client's MCP conversation. Its tool calls run in turn, so that they never contend for a slot. */
export class StdioSession {
  readonly #services: Services;
  readonly #credential: string;
  readonly #send: (reply: RpcReply) => void;
  readonly #open = new Map<RequestId, { controller: AbortController; done: Promise<void> }>();
  #lastCall: Promise<void> = Promise.resolve();

  constructor(services: Services, credential: string, send: (reply: RpcReply) => void) {
    this.#services = services;
    this.#credential = credential;
    this.#send = send;
  }

  /** Takes one line of input; `undefined` stands for one that was too long to read. */
  receive(line: Uint8Array | undefined): void {
    if (line === undefined) {
      const advice = `A message is at most ${MAX_REQUEST_BYTES} bytes.`;
      this.#send(errorReply(null, INVALID_REQUEST, advice));
      return;
    }
    if (line.every((byte) => byte === CARRIAGE_RETURN)) return;
    const message = readMessage(line);
    if (message.kind === "malformed") this.#send(message.reply);
    if (message.kind === "cancellation") this.#open.get(message.id)?.controller.abort(WITHDRAWN);
    if (message.kind === "request") this.#accept(message);
  }

  /** Resolves when every request received so far has ended. */
  async settled(): Promise<void> {
    await Promise.all([...this.#open.values()].map(({ done }) => done));
  }

  cancelAll(): void {
    for (const { controller } of this.#open.values()) controller.abort();
  }

  #accept(request: RpcRequest): void {
    const { id, method } = request;
    if (this.#open.has(id)) {
      this.#send(errorReply(id, INVALID_REQUEST, "A request with this id is still open."));
    } else if (this.#open.size >= MAX_OPEN_REQUESTS) {
      this.#send(errorReply(id, SERVER_BUSY, "Too many calls are waiting. Send fewer at once."));
    } else {
      const controller = new AbortController();
      const run = () => this.#run(request, controller.signal);
      const done = method === "tools/call" ? this.#lastCall.then(run) : run();
      if (method === "tools/call") this.#lastCall = done;
      this.#open.set(id, { controller, done });
    }
  }

  /** A call that was cancelled while it waited still reaches the gateway, which records it. */
  async #run(request: RpcRequest, signal: AbortSignal): Promise<void> {
    const { access, gateway } = this.#services;
    const credential = this.#credential;
    const listTools = async () => {
      const authority = await access.authenticate(credential).catch(() => undefined);
      return authority ? gateway.list(authority, "stdio") : [];
    };
    const reply = await answer(gateway, request, { credential, route: "stdio", signal, listTools });
    this.#open.delete(request.id);
    if (signal.reason !== WITHDRAWN) this.#send(reply);
  }
}
