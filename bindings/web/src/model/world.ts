import type { Client, Collider, Pawn as PredictedPawn } from "gait-client";
import { MathUtils, Vector3 } from "three";
import { type Frame, PawnCursor, type Sample } from "../wire/messages";
import type { Chosen, Clock, Connection, Greeting } from "../wire/methods";
import type { Server } from "../wire/server";
import { around, isLeap, Playhead } from "./playhead";

const KEPT_FRAMES = 12;
const KEPT_SAMPLES = 4000;

export interface Pawn {
  id: number;
  mode: number;
  crouched: boolean;
  radius: number;
  height: number;
  position: Vector3;
  forward: Vector3;
  up: Vector3;
}

/** What the page knows of the served world, and what it looks like at the moment that is shown. */
export class World {
  greeting: Greeting | undefined;
  clock: Clock = { paused: true, timescale: 1, first: 0, last: 0, offset: 0 };
  names = new Map<number, string>();
  /** The name of each pawn's player. */
  players = new Map<number, string>();
  connection: Connection = { pawn: 0, connected: false };
  chosen: Chosen = { id: 0 };
  /** The chosen pawn in each tick. After a rewind it reaches into the future, until that turns out otherwise. */
  trace: Sample[] = [];
  /** The chosen pawn as it is shown. */
  focus: Sample | undefined;
  /** The moving colliders at the time of a predicted pawn, which may be riding one. */
  movers = new Map<number, Collider>();
  readonly playhead = new Playhead();

  /** A pawn that is played is sent more often than a large crowd, and is shown sooner. */
  private readonly playersHead = new Playhead();
  private frames: { tick: number; pawns: DataView }[] = [];
  private present = false;

  constructor(private readonly server: Server) {
    server.on("opened", (greeting) => {
      this.greeting = greeting;
      this.frames = [];
      this.names = new Map();
      this.players = new Map();
      this.choose(0);
    });
    server.on("clock", (clock) => (this.clock = clock));
    server.on("chosen", (chosen) => (this.chosen = chosen.id === this.chosen.id ? chosen : { id: this.chosen.id }));
    server.on("players", ({ list }) => (this.players = new Map(list.map(({ pawn, name }) => [pawn, name]))));
    server.on("connection", (connection) => (this.connection = connection));
    server.on("frame", (frame) => this.receive(frame));
  }

  get dt(): number {
    return this.greeting?.dt ?? 1;
  }

  modeName(mode: number): string {
    return this.greeting?.modes[mode] ?? "";
  }

  /** Its mode, with crouching told from walking. */
  stance({ mode, crouched }: Pick<Pawn, "mode" | "crouched">): string {
    const name = this.modeName(mode);
    return crouched && name === "walking" ? "crouching" : name;
  }

  label(id: number): string {
    const name = this.names.get(id) ?? `#${id}`;
    const player = this.players.get(id);
    return player === undefined ? name : `${name} (player ${player})`;
  }

  /** 0 is none. */
  choose(id: number): void {
    if (id === this.chosen.id) return;
    this.chosen = { id };
    this.trace = [];
    this.focus = undefined;
    this.server.quick.notify("view.choose", id ? { pawn: id } : {});
  }

  advance(playing: boolean, predicting: Client | undefined): void {
    const rate = this.clock.paused || !this.server.connected ? 0 : this.clock.timescale / this.dt;
    this.playhead.advance(rate);
    this.playersHead.advance(rate);
    this.focus = this.present ? this.traceAt((playing ? this.playersHead : this.playhead).tick) : undefined;
    const predicted = predicting?.drawnPawn;
    if (this.focus && predicted) this.focus = this.asPredicted(this.focus, predicted);
    const movers = predicting?.colliders().filter(({ moving }) => moving);
    this.movers = new Map(movers?.map((mover) => [mover.id, mover]));
  }

  /** The object that `visit` is given is used again for the next pawn. */
  forEachPawn(visit: (pawn: Pawn) => void): void {
    const pair = around(this.frames, this.playhead.tick);
    if (!pair) return;
    const [before, after, fraction] = pair;
    const seconds = (after.tick - before.tick) * this.dt;
    const [pawn, next] = [new PawnCursor(before.pawns), new PawnCursor(after.pawns)];
    while (pawn.next()) {
      while (fraction > 0 && next.id < pawn.id && next.next());
      if (next.id === pawn.id && !isLeap(pawn.position.distanceTo(next.position), seconds)) {
        pawn.position.lerp(next.position, fraction);
        pawn.forward.lerp(next.forward, pawn.forward.dot(next.forward) > -0.9 ? fraction : 0).normalize();
      }
      visit(pawn.id === this.focus?.id ? this.focus : pawn);
    }
  }

  /** The client does not tell of contacts, so they are the server's, unless it has the pawn in another mode. */
  private asPredicted(known: Sample, predicted: PredictedPawn): Sample {
    const { crouched, yaw, radius, height } = predicted;
    const mode = this.greeting?.modes.indexOf(predicted.mode) ?? known.mode;
    return {
      ...known,
      ...{ mode, crouched, yaw, radius, height },
      ...(mode !== known.mode && { floor: undefined, wall: undefined }),
      position: new Vector3().copy(predicted.position),
      velocity: new Vector3().copy(predicted.velocity),
      forward: known.forward.clone().applyAxisAngle(known.up, MathUtils.degToRad(yaw - known.yaw)),
    };
  }

  private traceAt(tick: number): Sample | undefined {
    const pair = around(this.trace, tick);
    if (!pair) return undefined;
    const [before, after, fraction] = pair;
    if (isLeap(before.position.distanceTo(after.position), (after.tick - before.tick) * this.dt)) return before;
    const blend = (field: "position" | "velocity"): Vector3 => before[field].clone().lerp(after[field], fraction);
    return { ...before, position: blend("position"), velocity: blend("velocity") };
  }

  private receive({ tick, trace, world }: Frame): void {
    for (const sample of trace) if (sample.id === this.chosen.id) this.addSample(sample);
    this.present = trace.at(-1)?.tick === tick;
    this.playersHead.receive(tick);
    if (!world) return;
    this.playhead.receive(tick);
    this.names = world.names ?? this.names;
    this.frames = [
      ...this.frames.filter((frame) => frame.tick < tick).slice(-KEPT_FRAMES),
      { tick, pawns: world.pawns },
    ];
  }

  private addSample(sample: Sample): void {
    const index = this.trace.findLastIndex((old) => old.tick < sample.tick) + 1;
    const old = this.trace[index];
    if (old?.tick !== sample.tick || !old.position.equals(sample.position)) this.trace.length = index;
    this.trace[index] = sample;
    if (this.trace.length > 2 * KEPT_SAMPLES) this.trace.splice(0, KEPT_SAMPLES);
  }
}
