/** Lengths are in centimetres, and angles in degrees. X is forward, Y right and Z up. */
export interface Vec {
  x: number;
  y: number;
  z: number;
}

/** Plain data. Lua sees an array as a sequence, and an object of just x, y and z as a vector. */
export type Value = null | boolean | number | string | Vec | Value[] | { [key: string]: Value | undefined };

export interface Pawn {
  id: number;
  name: string | undefined;
  /** Of its feet. */
  position: Vec;
  velocity: Vec;
  up: Vec;
  yaw: number;
  pitch: number;
  radius: number;
  height: number;
  /** "walking", "falling" and so on. */
  mode: string;
  crouched: boolean;
  /** What the server's script gave to `pawn:share`. */
  shared: Record<string, Value | undefined>;
}

export interface Collider {
  id: number;
  name: string | undefined;
  layer: string;
  position: Vec;
  yaw: number;
  pitch: number;
  roll: number;
  velocity: Vec;
  moving: boolean;
  trigger: boolean;
  volume: "water" | "ladder" | undefined;
  /** The same for equal shapes, so that they can share a mesh. */
  shapeHash: string;
}

/** In its collider's own frame. */
export interface Shape {
  kind: "box" | "capsule" | "hull" | "mesh";
  /** Of a box. */
  size: Vec;
  /** A capsule's axis runs from minus this to this. */
  halfAxis: Vec;
  radius: number;
  /** Nine numbers for each triangle. A capsule has none. */
  corners: Float64Array;
}

export interface Hit {
  colliderId: number;
  fraction: number;
  point: Vec;
  normal: Vec;
}

/** Something that the player's own pawn is predicted to have done. */
export interface PawnEvent {
  /** "jump", "land" and so on. */
  type: string;
  tick: number;
  /** The name, in "action" and "action_end". */
  action: string | undefined;
  /** What was entered, left, hit or landed on, or 0. */
  colliderId: number;
  pawnId: number;
  /** These three are of "land" and "hit". */
  speed: number;
  point: Vec;
  normal: Vec;
  /** These two are of "mode". */
  from: string;
  to: string;
}

export interface Stats {
  tick: number;
  serverTick: number;
  tickRate: number;
  timescale: number;
  /** Seconds. */
  rtt: number;
  /** The share of recent packets to the server that were lost. */
  loss: number;
  /** Seconds since the server's last packet. */
  silence: number;
  /** Times that the server's word changed the predicted position or velocity. */
  corrections: number;
  largestCorrection: number;
  lastCorrection: number;
  totalCorrection: number;
  replayedTicks: number;
  snapshots: number;
  bytesIn: number;
  bytesOut: number;
}

/** Why a connection ended, in one word such as "kicked", and in a sentence. */
export interface End {
  reason: string;
  detail: string;
}

/** A worse network than the real one, to try a game on. */
export interface Conditions {
  /** Seconds that are added to the round trip. */
  lag: number;
  /** Seconds by which each way's delay varies. */
  jitter: number;
  /** The share of packets that are dropped, each way. */
  loss: number;
}

/** A Map will do. */
export interface ShapeCache {
  get(hash: string): Uint8Array | undefined;
  set(hash: string, bytes: Uint8Array): unknown;
}

export interface Options {
  /** For a server on loopback that asks for no ticket. */
  name?: string;
  ticket?: string;
  /** True. Without it the client fetches no shapes, and its pawn is where the server last said. */
  predict?: boolean;
  /** 0.1 seconds, in which a correction shrinks to about a third. */
  smoothing?: number;
  cache?: ShapeCache;
  /** Where gait.wasm is, if not beside this package's files. */
  wasm?: URL | WebAssembly.Module;
  /** For Node before 22, which has none of its own: that of the package `ws`. */
  WebSocket?: new (url: string) => unknown;
}
