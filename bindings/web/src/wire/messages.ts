/** Reads the binary messages of bindings/server/view. Vectors are in gait's frame: cm, with Z up. */
import { Vector3 } from "three";

const KINDS = { frame: 1, trace: 2, shape: 3, packet: 4 };

export interface Contact {
  /** From the pawn's feet. */
  point: Vector3;
  normal: Vector3;
}

/** The chosen pawn after one tick. */
export interface Sample {
  id: number;
  mode: number;
  crouched: boolean;
  tick: number;
  position: Vector3;
  velocity: Vector3;
  forward: Vector3;
  up: Vector3;
  yaw: number;
  radius: number;
  height: number;
  floor: Contact | undefined;
  wall: Contact | undefined;
}

export const SHAPE_KINDS = ["box", "capsule", "hull", "mesh"] as const;
const VOLUMES = [undefined, "water", "ladder"] as const;

export interface Collider {
  id: number;
  removed: boolean;
  trigger: boolean;
  moving: boolean;
  neverFloor: boolean;
  hasSurface: boolean;
  disabled: boolean;
  oneWay: boolean;
  prop: boolean;
  kind: (typeof SHAPE_KINDS)[number];
  volume: (typeof VOLUMES)[number];
  shape: bigint;
  position: Vector3;
  yaw: number;
  pitch: number;
  roll: number;
  /** A box's, or a capsule's half axis. */
  size: Vector3;
  radius: number;
}

export interface Frame {
  type: "frame";
  tick: number;
  trace: Sample[];
  /** Missing from the frames that a played pawn gets between those of a large world. */
  world?: { pawns: DataView; names: Map<number, string> | undefined; colliders: Collider[] };
}

export interface Shape {
  type: "shape";
  hash: bigint;
  centre: Vector3;
  size: Vector3;
  /** Nine to a triangle, from the centre. None if the mesh is too large to show. */
  corners: Float32Array;
}

/** For the predicting client. */
export interface Packet {
  type: "packet";
  bytes: ArrayBuffer;
}

class Reader {
  private at = 0;

  constructor(readonly view: DataView) {}

  get done(): boolean {
    return this.at >= this.view.byteLength;
  }

  u8 = (): number => this.view.getUint8(this.skip(1));
  i8 = (): number => this.view.getInt8(this.skip(1));
  u32 = (): number => this.view.getUint32(this.skip(4), true);
  u64 = (): bigint => this.view.getBigUint64(this.skip(8), true);
  f32 = (): number => this.view.getFloat32(this.skip(4), true);
  f64 = (): number => this.view.getFloat64(this.skip(8), true);
  floats = (into = new Vector3()): Vector3 => into.set(this.f32(), this.f32(), this.f32());
  doubles = (): Vector3 => new Vector3(this.f64(), this.f64(), this.f64());

  bytes(size: number): DataView {
    return new DataView(this.view.buffer, this.view.byteOffset + this.skip(size), size);
  }

  section(): Reader {
    return new Reader(this.bytes(this.u32()));
  }

  all<T>(read: (from: Reader) => T): T[] {
    const list = [];
    while (!this.done) list.push(read(this));
    return list;
  }

  private skip(size: number): number {
    this.at += size;
    return this.at - size;
  }
}

function readContact(from: Reader, touching: number): Contact | undefined {
  const contact = { point: from.floats(), normal: from.floats() };
  return touching ? contact : undefined;
}

function readSample(from: Reader): Sample {
  const [id, mode, flags] = [from.u32(), from.u8(), from.u8()];
  return {
    id,
    mode,
    crouched: Boolean(flags & 4),
    tick: from.f64(),
    position: from.doubles(),
    velocity: from.floats(),
    forward: from.floats(),
    up: from.floats(),
    yaw: from.f32(),
    radius: from.f32(),
    height: from.f32(),
    floor: readContact(from, flags & 1),
    wall: readContact(from, flags & 2),
  };
}

function readCollider(from: Reader): Collider {
  const [id, flags] = [from.u32(), from.u8()];
  return {
    id,
    removed: Boolean(flags & 1),
    trigger: Boolean(flags & 2),
    moving: Boolean(flags & 4),
    neverFloor: Boolean(flags & 8),
    hasSurface: Boolean(flags & 16),
    disabled: Boolean(flags & 32),
    oneWay: Boolean(flags & 64),
    prop: Boolean(flags & 128),
    kind: SHAPE_KINDS[from.u8()] ?? "mesh",
    volume: VOLUMES[from.u8()],
    shape: from.u64(),
    position: from.doubles(),
    yaw: from.f32(),
    pitch: from.f32(),
    roll: from.f32(),
    size: from.floats(),
    radius: from.f32(),
  };
}

function readNames(from: Reader): Map<number, string> | undefined {
  if (from.done) return undefined;
  const text = new TextDecoder();
  return new Map(Array.from({ length: from.u32() }, () => [from.u32(), text.decode(from.bytes(from.u8()))]));
}

function readShape(from: Reader): Shape {
  const [count, hash, centre, size] = [from.u32(), from.u64(), from.doubles(), from.doubles()];
  const { buffer, byteOffset } = from.bytes(count * 9 * Float32Array.BYTES_PER_ELEMENT);
  return { type: "shape", hash, centre, size, corners: new Float32Array(buffer, byteOffset, count * 9) };
}

export function readMessage(bytes: ArrayBuffer): Frame | Shape | Packet {
  const from = new Reader(new DataView(bytes));
  const kind = from.u32();
  if (kind === KINDS.packet) return { type: "packet", bytes: bytes.slice(Uint32Array.BYTES_PER_ELEMENT) };
  if (kind === KINDS.shape) return readShape(from);
  const frame: Frame = { type: "frame", tick: from.f64(), trace: from.section().all(readSample) };
  if (kind === KINDS.trace) return frame;
  const [pawns, names, colliders] = [from.section().view, readNames(from.section()), from.section().all(readCollider)];
  return { ...frame, world: { pawns, names, colliders } };
}

/** Steps through a frame's pawns, in order of id, without making an object for each. */
export class PawnCursor {
  id = 0;
  mode = 0;
  crouched = false;
  radius = 0;
  height = 0;
  readonly position = new Vector3();
  readonly forward = new Vector3();
  readonly up = new Vector3();
  private readonly from: Reader;
  private readonly origin: Vector3;

  constructor(pawns: DataView) {
    this.from = new Reader(pawns);
    this.origin = this.from.doubles();
  }

  next(): boolean {
    const [crouched, newBuild] = [0x40, 0x80];
    const from = this.from;
    if (from.done) return false;
    this.id = from.u32();
    from.floats(this.position).add(this.origin);
    this.forward.set(from.i8(), from.i8(), from.i8()).normalize();
    const mode = from.u8();
    this.mode = mode & ~(crouched | newBuild);
    this.crouched = Boolean(mode & crouched);
    if (mode & newBuild) {
      this.radius = from.f32();
      this.height = from.f32();
      from.floats(this.up);
    }
    return true;
  }
}
