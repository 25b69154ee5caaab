/** The server's JSON, as far as the page reads it. See docs/console.md, and scripts/gait/server/view. */

export type Point = [number, number, number];
export type Value = number | boolean | string;

export interface Parameter {
  name: string;
  type: "number" | "integer" | "boolean" | "choice";
  unit: string;
  doc: string;
  min?: number;
  max?: number;
  usual_max?: number;
  choices?: string[];
}

export interface LogEntry {
  level: "info" | "warn" | "error";
  time: string;
  message: string;
  traceback?: string;
}

export type Fault = Pick<LogEntry, "message" | "traceback">;

export interface Greeting {
  version: string;
  file: string;
  recording: boolean;
  can_predict: boolean;
  dt: number;
  modes: string[];
  parameters: Parameter[];
  log: LogEntry[];
}

export interface Clock {
  paused: boolean;
  timescale: number;
  first: number;
  last: number;
  /** The timeline's tick less the world's: more than 0 in a recording, after a rewind that it holds. */
  offset: number;
}

export interface Profile {
  name: string;
  extends?: string;
  own: Record<string, Value>;
  /** What the tuning files set in it. */
  saved: Record<string, Value>;
  values: Record<string, Value>;
}

export interface Change {
  profile: string;
  name: string;
  from: Value;
  to: Value;
}

export interface Tuning {
  profiles: Profile[];
  file?: string;
  diff: Change[];
}

/** A jump over level ground. Each point is [forward, up] from the take-off. */
export interface Arc {
  points: [number, number][];
  height: number;
  distance: number;
  seconds: number;
  lands: boolean;
  /** The highest that a mantle reaches. */
  ledge?: number;
}

export interface Chosen {
  id: number;
  profile?: string;
  max_slope?: number;
  arc?: Arc;
}

/** Of the player who has the chosen pawn. A client of JSON has no figures. */
export interface Connection {
  /** 0 if no player has it. */
  pawn: number;
  connected: boolean;
  /** In seconds. */
  rtt?: number;
  loss?: number;
  corrections?: number;
}

export interface Input {
  pawn: number;
  move: Point;
  crouch: boolean;
  yaw?: number;
  /** True at a press, and false at a release. */
  jump?: boolean;
  /** Whether the predicting client steers, so that this input is only for the ticks of a pause. */
  predicted: boolean;
}

export interface WhatIf {
  path?: Point[];
  pawns: { distance: number }[];
}

/** The two ends of one line after another, as six numbers each. */
export type Lines = number[];

/** The mesh's edges and links are left out if the page has this revision already. */
export interface PathLines {
  revision: number;
  edges?: Lines;
  links?: Lines;
  routes: Lines;
}

type None = Record<string, never>;

/** For each method, its parameters and its result. */
export interface Methods {
  "view.open": [None, Greeting];
  "view.seen": [{ frames: number }, null];
  "view.choose": [{ pawn?: number }, null];
  "view.play": [Input, null];
  "view.predict": [None, null];
  "view.packet": [{ bytes: string }, null];
  "view.let_go": [None, null];
  "view.drag": [{ name: string; value: number; gesture: string }, null];
  "view.shapes": [number[], null];
  "view.seek": [{ tick: number }, null];
  "view.step": [{ ticks: number }, null];
  "view.toggle_pause": [None, null];
  "view.revert": [{ name: string }, null];
  "view.spawn": [{ position: Point }, { id: number; name: string }];
  "view.paths": [{ revision: number }, PathLines];
  "view.ping": [None, null];
  complete: [{ line: string }, { word: string; choices: string[] }];
  save: [None, Change[]];
  set: [{ name: string; value: Value }, Value];
  status: [None, { pawns: number; tick_ms: { median: number } }];
  timescale: [{ scale: number }, number];
  undo: [None, Change[]];
  watch: [{ topic: "log" }, boolean];
  whatif: [{ seconds: number; trace: number }, WhatIf];
}

export interface Zone {
  name: string;
  state: "here" | "up" | "down";
  min: [number, number, number];
  max: [number, number, number];
}

/** For each notification, its parameters. */
export interface News {
  chosen: Chosen;
  clock: Clock;
  connection: Connection;
  faults: { list: Fault[] };
  log: LogEntry;
  /** Another page has taken over the pawn that this one was playing. */
  ousted: { id: number };
  players: { list: { pawn: number; name: string }[] };
  tuning: Tuning;
  zones: { list: Zone[] };
}
