import { Link } from "./link";
import type { Methods } from "./methods";

export const NOT_ADMITTED = -32001;
export const DISCONNECTED = 0;

export class Refusal extends Error {
  constructor(
    message: string,
    readonly code: number,
  ) {
    super(message);
  }
}

interface Incoming {
  id?: number;
  result?: unknown;
  error?: { code: number; message: string };
  method?: string;
  params?: unknown;
}

export interface RpcListener {
  news?(method: string, params: unknown): void;
  binary(bytes: ArrayBuffer): void;
  answered?(): void;
  closed?(): void;
}

/** JSON-RPC over one link. The server answers a link's requests in order, so a slow one holds up those behind it. */
export class Rpc {
  private readonly link: Link;
  private readonly pending = new Map<number, { resolve: (result: unknown) => void; reject: (why: Refusal) => void }>();
  private lastId = 0;

  constructor(private readonly listener: RpcListener) {
    this.link = new Link({
      line: (text) => this.receive(JSON.parse(text) as Incoming),
      binary: (bytes) => listener.binary(bytes),
      closed: () => {
        for (const { reject } of this.pending.values()) reject(new Refusal("the server is gone", DISCONNECTED));
        this.pending.clear();
        listener.closed?.();
      },
    });
  }

  call<M extends keyof Methods>(method: M, params: Methods[M][0]): Promise<Methods[M][1]> {
    const id = ++this.lastId;
    return new Promise((resolve, reject) => {
      this.pending.set(id, { resolve: resolve as (result: unknown) => void, reject });
      this.link.send(JSON.stringify({ jsonrpc: "2.0", id, method, params }));
    });
  }

  /** Gets no answer, not even a refusal. */
  notify<M extends keyof Methods>(method: M, params: Methods[M][0]): void {
    this.link.send(JSON.stringify({ jsonrpc: "2.0", method, params }));
  }

  close(): void {
    this.link.close();
  }

  private receive({ id, result, error, method, params }: Incoming): void {
    if (method !== undefined) this.listener.news?.(method, params);
    if (id === undefined) return;
    const request = this.pending.get(id);
    this.pending.delete(id);
    if (error) request?.reject(new Refusal(error.message, error.code));
    else request?.resolve(result);
    this.listener.answered?.();
  }
}

/** For a control that fires faster than the server answers: runs one task at a time, and skips to the newest. */
export class Latest {
  private running = false;
  private next: (() => Promise<unknown>) | undefined;

  constructor(private readonly onFailure: (why: unknown) => void) {}

  get busy(): boolean {
    return this.running;
  }

  run(task: () => Promise<unknown>): void {
    this.next = task;
    if (!this.running) void this.drain();
  }

  private async drain(): Promise<void> {
    this.running = true;
    for (let task = this.next; task; task = this.next) {
      this.next = undefined;
      await task().catch(this.onFailure);
    }
    this.running = false;
  }
}
