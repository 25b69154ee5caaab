/** A player's connection to `gait serve --players`, which predicts its pawn with the server's own code. */
import { Core, type Row } from "./core.js";
import { Link } from "./link.js";
import type { Collider, Conditions, End, Hit, Options, Pawn, PawnEvent, Shape, Stats, Value, Vec } from "./types.js";
import { decode, encode, MAX_MESSAGE } from "./values.js";

export type * from "./types.js";

const MAX_PACKET = 1150;
const IDLE_MS = 100; // without an update, after which the client serves the connection by itself
const LAST_WORDS_MS = 500; // that a close waits for its messages to be acknowledged
const NO_TIMEOUT = 1e6; // seconds; the link knows the server's grace period, so it decides when to give up
const STATES = ["connecting", "loading", "playing", "closed"] as const;
const KINDS = ["box", "capsule", "hull", "mesh"] as const;
const VOLUMES = [undefined, "water", "ladder"] as const;
const [MESSAGE, PAWN_EVENT, NEED_SHAPE] = [0, 1, 2] as const;
const [PREDICTED_PAWN, DRAWN_PAWN] = [-1, -2] as const;
const CLOSE_QUIT = 1;

const now = (): number => performance.now() / 1000;
const pause = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, 5));

/** What `connect` rejects with when the server does not let the player in. */
export class Refused extends Error implements End {
  constructor(
    readonly reason: string,
    readonly detail: string,
  ) {
    super(`${reason}: ${detail}`);
  }
}

class Handlers<T> {
  private readonly byName = new Map<string, Set<(value: T) => void>>();

  add(name: string, handler: (value: T) => void): () => void {
    const handlers = this.byName.get(name) ?? new Set();
    this.byName.set(name, handlers.add(handler));
    return () => void handlers.delete(handler);
  }

  call(name: string, value: T): void {
    for (const handler of [...(this.byName.get(name) ?? [])]) handler(value);
  }
}

export class Client {
  /** Assign to these to try the game on a worse network. */
  readonly conditions: Conditions = { lag: 0, jitter: 0, loss: 0 };
  /** Is fulfilled when the connection ends, for whatever reason. */
  readonly closed: Promise<End>;
  /** Why it ended, once it has. */
  end: End | undefined;

  private readonly call: Core["call"];
  private readonly handle: number;
  private readonly link: Link;
  private readonly messageHandlers = new Handlers<Value>();
  private readonly eventHandlers = new Handlers<PawnEvent>();
  private readonly timer: ReturnType<typeof setInterval>;
  private announceEnd!: (end: End) => void;
  private updatedAt = performance.now();
  private checkedAt = performance.now();
  private hasBeenUpdated = false;
  private input = { pitch: 0, buttons: 0 };

  private constructor(
    private readonly core: Core,
    url: string,
    private readonly options: Options,
  ) {
    this.call = core.call;
    this.handle = this.call.create(NO_TIMEOUT, options.smoothing ?? 0, Number(options.predict === false));
    if (!this.handle) throw new RangeError("smoothing must be a number of seconds");
    this.closed = new Promise((resolve) => (this.announceEnd = resolve));
    this.link = new Link(url, options, this.conditions, {
      packet: (bytes) =>
        core.withCopy(bytes, (at, size) => this.call.gait_client_receive(this.handle, at, size, now())),
      moved: () => void this.call.gait_client_restart(this.handle),
      ended: (end) => this.finish(end),
    });
    this.timer = setInterval(() => this.keepAlive(), IDLE_MS);
  }

  /** `address` is "HOST:PORT", or a URL with ws:// or wss://. */
  static async connect(address: string, options: Options = {}): Promise<Client> {
    const client = new Client(
      await Core.load(options.wasm),
      address.includes("://") ? address : `ws://${address}`,
      options,
    );
    // A refusal that comes during a pause becomes the client's end only when it is served.
    while (client.state === "connecting") {
      await pause();
      client.serve();
    }
    if (client.end) throw new Refused(client.end.reason, client.end.detail);
    return client;
  }

  /** Call it once a frame, before drawing. It takes the ticks that are due and calls the handlers. */
  update(): void {
    this.hasBeenUpdated = true;
    this.serve();
  }

  /** Each is from -1 to 1, and is held until it is changed. */
  move(forward: number, right = 0, up = 0): void {
    this.call.gait_client_move(this.handle, forward, right, up);
  }

  jump(): void {
    this.call.gait_client_jump(this.handle);
  }

  stopJump(): void {
    this.call.gait_client_stop_jump(this.handle);
  }

  crouch(on = true): void {
    this.call.gait_client_crouch(this.handle, Number(on));
  }

  /** Takes the place of `move`, with a direction in the world. Its length, up to 1, is the amount. */
  steer(direction: Vec): void {
    this.call.gait_client_steer(this.handle, direction.x, direction.y, direction.z);
  }

  /** Drops through the one-way floor that the pawn stands on. */
  drop(): void {
    this.call.gait_client_drop(this.handle);
  }

  /** Presses an action and holds it, or lets it go. It throws on a name that the server has not declared. */
  act(name: string, on = true): void {
    const status = this.core.withCopy(name, (text) => this.call.gait_client_act(this.handle, text, Number(on)));
    if (status) throw new Error(this.core.text(this.call.gait_client_error(this.handle)));
  }

  /** A floor that turns changes it too, so add the mouse's motion to it. */
  get yaw(): number {
    return this.call.gait_client_get_yaw(this.handle);
  }

  set yaw(degrees: number) {
    this.call.gait_client_set_yaw(this.handle, degrees);
  }

  get pitch(): number {
    return this.input.pitch;
  }

  set pitch(degrees: number) {
    this.call.gait_client_set_pitch(this.handle, (this.input.pitch = degrees));
  }

  /** 32 bits of the game's own, which the server's scripts read. */
  get buttons(): number {
    return this.input.buttons;
  }

  set buttons(bits: number) {
    this.call.gait_client_set_buttons(this.handle, (this.input.buttons = bits >>> 0));
  }

  /** Sends reliably and in order, with what the last update drew. It is false if the connection has ended. */
  send(name: string, value?: Value): boolean {
    if (this.end) return false;
    const status = this.core.withRoom(MAX_MESSAGE, (bytes) => {
      const size = encode(this.core, bytes, value);
      return this.core.withCopy(name, (text) => this.call.gait_client_send(this.handle, text, bytes, size));
    });
    if (status) throw new Error(this.core.text(this.call.gait_client_error(this.handle)));
    this.flush();
    return true;
  }

  /** Handles the server's messages of this name. It returns a function that takes the handler off. */
  on(name: string, handler: (value: Value) => void): () => void {
    return this.messageHandlers.add(name, handler);
  }

  /** Handles a predicted event of its own pawn, such as "jump" or "land". Each comes once. */
  onEvent(type: string, handler: (event: PawnEvent) => void): () => void {
    return this.eventHandlers.add(type, handler);
  }

  get state(): (typeof STATES)[number] {
    return this.end ? "closed" : (STATES[this.call.gait_client_get_state(this.handle)] ?? "closed");
  }

  /** The player's id on the server. */
  get id(): number {
    return this.link.player;
  }

  get tick(): number {
    return this.stats.tick;
  }

  /** Its own pawn, exactly as predicted for `tick`. */
  get pawn(): Pawn | undefined {
    return this.pawnAt(PREDICTED_PAWN);
  }

  /** Its own pawn as it should be drawn: between two ticks, with corrections smoothed. */
  get drawnPawn(): Pawn | undefined {
    return this.pawnAt(DRAWN_PAWN);
  }

  /** The other pawns as they should be drawn now, in order of id. */
  pawns(): Pawn[] {
    const pawns = [];
    for (let pawn; (pawn = this.pawnAt(pawns.length));) pawns.push(pawn);
    return pawns;
  }

  /** The colliders as they should be drawn now, in order of id. */
  colliders(): Collider[] {
    const colliders = [];
    for (let row; (row = this.core.row(this.call.collider(this.handle, colliders.length)));) {
      colliders.push({
        id: row.number(),
        name: row.text(),
        layer: row.text() ?? "",
        position: row.vec(),
        yaw: row.number(),
        pitch: row.number(),
        roll: row.number(),
        velocity: row.vec(),
        moving: row.number() !== 0,
        trigger: row.number() !== 0,
        volume: VOLUMES[row.number()],
        shapeHash: row.hash(),
      });
    }
    return colliders;
  }

  shape(colliderId: number): Shape | undefined {
    const row = this.core.row(this.call.shape(this.handle, colliderId));
    if (!row) return undefined;
    const facts = { kind: KINDS[row.number()] ?? "mesh", size: row.vec(), halfAxis: row.vec(), radius: row.number() };
    const [shape, size] = [row.number(), row.number() * 9 * Float64Array.BYTES_PER_ELEMENT];
    return this.core.withRoom(size, (corners) => {
      this.call.gait_shape_triangles(shape, corners);
      return { ...facts, corners: new Float64Array(this.core.bytes(corners, size).slice().buffer) };
    });
  }

  /** The first solid collider in the way of a sphere, or of a ray. It is for a camera, and sees no pawns. */
  sweep(from: Vec, to: Vec, radius = 0): Hit | undefined {
    const row = this.core.row(this.call.sweep(this.handle, from.x, from.y, from.z, to.x, to.y, to.z, radius));
    return row && { colliderId: row.number(), fraction: row.number(), point: row.vec(), normal: row.vec() };
  }

  get stats(): Stats {
    const row = this.core.row(this.call.stats(this.handle));
    const next = (): number => row?.number() ?? 0;
    return {
      tick: next(),
      serverTick: next(),
      tickRate: next(),
      timescale: next(),
      rtt: next(),
      loss: next(),
      silence: next(),
      corrections: next(),
      largestCorrection: next(),
      lastCorrection: next(),
      totalCorrection: next(),
      replayedTicks: next(),
      snapshots: next(),
      bytesIn: next(),
      bytesOut: next(),
    };
  }

  /** Leaves the game, once the server has heard the last messages or half a second has passed. */
  async close(): Promise<void> {
    const deadline = performance.now() + LAST_WORDS_MS;
    while (!this.end && this.call.gait_client_unacknowledged(this.handle) && performance.now() < deadline) {
      await pause();
      this.serve();
    }
    this.finish({ reason: "quit", detail: "" });
  }

  private pawnAt(index: number): Pawn | undefined {
    const row = this.core.row(this.call.pawn(this.handle, index));
    return (
      row && {
        id: row.number(),
        name: row.text(),
        position: row.vec(),
        velocity: row.vec(),
        up: row.vec(),
        yaw: row.number(),
        pitch: row.number(),
        radius: row.number(),
        height: row.number(),
        mode: row.mode(),
        crouched: row.number() !== 0,
        shared: (decode(this.core, row.number(), row.number()) ?? {}) as Pawn["shared"],
      }
    );
  }

  /** A hidden tab is given no frames, and its player should not be dropped for that. */
  private keepAlive(): void {
    const time = performance.now();
    this.link.checkTime(Math.max(0, time - this.checkedAt - 2 * IDLE_MS));
    this.checkedAt = time;
    if (time - this.updatedAt > IDLE_MS) this.serve();
  }

  private serve(): void {
    this.updatedAt = performance.now();
    this.call.gait_client_update(this.handle, now());
    // Events wait for the first update, by when the game has had the chance to give its handlers.
    if (this.hasBeenUpdated)
      for (let row; (row = this.core.row(this.call.next_event(this.handle)));) this.dispatch(row);
    this.flush();
    const reason = this.core.text(this.call.gait_close_reason_name(this.call.gait_client_close_reason(this.handle)));
    if (reason) this.finish({ reason, detail: this.core.text(this.call.gait_client_close_text(this.handle)) ?? "" });
  }

  private dispatch(row: Row): void {
    const [type, name, bytes, size, hash] = [row.number(), row.text() ?? "", row.number(), row.number(), row.hash()];
    if (type === MESSAGE) {
      this.messageHandlers.call(name, decode(this.core, bytes, size));
    } else if (type === PAWN_EVENT) {
      this.eventHandlers.call(name, {
        type: name,
        action: size ? this.core.text(bytes) : undefined,
        tick: row.number(),
        colliderId: row.number(),
        pawnId: row.number(),
        speed: row.number(),
        point: row.vec(),
        normal: row.vec(),
        from: row.mode(),
        to: row.mode(),
      });
    } else if (type === NEED_SHAPE) {
      const kept = this.options.cache?.get(hash);
      if (kept) this.core.withCopy(kept, (at, length) => this.call.gait_client_add_shape(this.handle, at, length));
    } else {
      this.options.cache?.set(hash, this.core.bytes(bytes, size).slice());
    }
  }

  private flush(): void {
    if (!this.link.isOpen) return;
    this.core.withRoom(MAX_PACKET, (packet) => {
      for (let size; (size = this.call.gait_client_next_packet(this.handle, packet, now()));)
        this.link.send(this.core.bytes(packet, size).slice());
    });
  }

  private finish(end: End): void {
    if (this.end) return;
    this.end = end;
    clearInterval(this.timer);
    this.call.gait_client_close(this.handle, CLOSE_QUIT, 0);
    this.link.close();
    this.announceEnd(end);
  }
}

/** Resolves once the server has let the player in, and rejects with a Refused if it does not. */
export const connect = (address: string, options?: Options): Promise<Client> => Client.connect(address, options);
