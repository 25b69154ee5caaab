/** Loads gait.wasm, and moves numbers, text and bytes in and out of its memory. exports.c is the other side. */
import type { Vec } from "./types.js";

type Call = (...numbers: number[]) => number;

type ClientCall =
  | "destroy"
  | "get_state"
  | "close"
  | "close_reason"
  | "close_text"
  | "restart"
  | "receive"
  | "update"
  | "next_packet"
  | "move"
  | "set_yaw"
  | "set_pitch"
  | "set_buttons"
  | "jump"
  | "stop_jump"
  | "crouch"
  | "steer"
  | "drop"
  | "act"
  | "get_yaw"
  | "send"
  | "error"
  | "add_shape"
  | "unacknowledged";

type OtherCall =
  | "_initialize"
  | "malloc"
  | "free"
  | "gait_close_reason_name"
  | "gait_mode_name"
  | "gait_shape_triangles"
  | "create"
  | "pawn"
  | "collider"
  | "shape"
  | "sweep"
  | "next_event"
  | "stats"
  | "read_item"
  | "write_item";

type Exports = Record<`gait_client_${ClientCall}` | OtherCall, Call> & { memory: WebAssembly.Memory };

const ROW_LENGTH = 24;
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const compiled = new Map<string, WebAssembly.Module>();

async function download(url: URL): Promise<BufferSource> {
  if (url.protocol === "file:") {
    // The name is in a variable so that bundlers for the browser leave it alone.
    const name = "node:fs/promises";
    const files = (await import(/* webpackIgnore: true */ /* @vite-ignore */ name)) as {
      readFile(url: URL): Promise<BufferSource>;
    };
    return files.readFile(url);
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`cannot load ${url.href}: status ${response.status}`);
  return response.arrayBuffer();
}

/** A copy of one row of exports.c, which is read from its start to its end. */
export class Row {
  private place = 0;

  constructor(
    private readonly core: Core,
    private readonly numbers: Float64Array,
  ) {}

  number(): number {
    return this.numbers[this.place++] ?? 0;
  }

  vec(): Vec {
    return { x: this.number(), y: this.number(), z: this.number() };
  }

  text(): string | undefined {
    return this.core.text(this.number());
  }

  mode(): string {
    return this.core.text(this.core.call.gait_mode_name(this.number())) ?? "";
  }

  hash(): string {
    return this.number().toString(16).padStart(8, "0") + this.number().toString(16).padStart(8, "0");
  }
}

/** Each client has an instance of its own, so the collector frees all its memory with it. */
export class Core {
  private constructor(readonly call: Exports) {}

  static async load(source: URL | WebAssembly.Module = new URL("gait.wasm", import.meta.url)): Promise<Core> {
    let module = source;
    if (source instanceof URL) {
      module = compiled.get(source.href) ?? (await WebAssembly.compile(await download(source)));
      compiled.set(source.href, module);
    }
    // The C library names some calls for files, which the core never makes.
    const unused = WebAssembly.Module.imports(module).map(({ name }): [string, () => never] => [
      name,
      () => {
        throw new Error(`gait.wasm called ${name}`);
      },
    ]);
    const { exports } = await WebAssembly.instantiate(module, { wasi_snapshot_preview1: Object.fromEntries(unused) });
    const core = new Core(exports as Exports);
    core.call._initialize();
    return core;
  }

  /** A view that is good only until the next call, which may grow the memory. */
  bytes(address: number, size?: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.call.memory.buffer, address >>> 0, size);
  }

  row(address: number): Row | undefined {
    if (!address) return undefined;
    return new Row(this, new Float64Array(this.call.memory.buffer, address, ROW_LENGTH).slice());
  }

  /** Without a size, it reads up to a zero. */
  text(address: number, size?: number): string | undefined {
    return address ? decoder.decode(this.bytes(address, size ?? this.bytes(address).indexOf(0))) : undefined;
  }

  /** Lends `use` a block of memory. */
  withRoom<T>(size: number, use: (address: number) => T): T {
    const address = this.call.malloc(size + 1);
    if (!address) throw new RangeError("gait.wasm has run out of memory");
    try {
      return use(address);
    } finally {
      this.call.free(address);
    }
  }

  /** Lends `use` a copy of the data, with a zero after it. */
  withCopy<T>(data: string | Uint8Array, use: (address: number, size: number) => T): T {
    const bytes = typeof data === "string" ? encoder.encode(data) : data;
    return this.withRoom(bytes.length, (address) => {
      this.bytes(address).set(bytes);
      this.bytes(address)[bytes.length] = 0;
      return use(address, bytes.length);
    });
  }
}
