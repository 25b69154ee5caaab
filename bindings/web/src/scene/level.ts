import { Box3, type BufferGeometry, Color, Group, InstancedMesh, Matrix4, Quaternion, Vector3 } from "three";
import { around } from "../model/playhead";
import type { World } from "../model/world";
import { type Collider, type Frame, PawnCursor } from "../wire/messages";
import type { Server } from "../wire/server";
import { type Finish, levelMaterial } from "./materials";
import { SURFACES } from "./palette";
import { type Form, Shapes, UNIT_BOX } from "./shapes";
import { scenePoint, sceneRotation, setOrigin } from "./space";

const KEPT_POSES = 14;
const UNIT_SCALE = new Vector3(1, 1, 1);

interface Pose {
  tick: number;
  position: Vector3;
  rotation: Quaternion;
}

interface Piece {
  collider: Collider;
  /** It keeps the colour of a mover while it waits. */
  hasMoved: boolean;
  poses: Pose[];
  slot?: { mesh: InstancedMesh; index: number; form: Form };
}

function finishOf({ trigger, volume, neverFloor, disabled }: Collider): Finish {
  if (trigger || volume || disabled) return "see-through";
  return neverFloor ? "never floor" : "solid";
}

function colorOf({ collider, hasMoved }: Piece): string {
  if (collider.disabled) return SURFACES.disabled;
  if (collider.volume) return SURFACES[collider.volume];
  if (collider.trigger) return SURFACES.trigger;
  if (collider.oneWay) return SURFACES["one way"];
  if (collider.prop) return SURFACES.prop;
  if (hasMoved) return SURFACES.moving;
  return collider.hasSurface ? SURFACES.surface : SURFACES.floor;
}

function looksAlike(a: Collider, b: Collider): boolean {
  const traits = ["shape", "volume", "hasSurface", "disabled", "oneWay", "prop"] as const;
  return traits.every((trait) => a[trait] === b[trait]) && finishOf(a) === finishOf(b);
}

function put({ slot }: Piece, position: Vector3, rotation: Quaternion): void {
  if (!slot) return;
  slot.mesh.setMatrixAt(slot.index, new Matrix4().compose(position, rotation, UNIT_SCALE).multiply(slot.form.fit));
  slot.mesh.instanceMatrix.needsUpdate = true;
}

/** The colliders. All that share a geometry and a finish are drawn at once, so a level of many boxes is one draw. */
export class Level extends Group {
  /** Of the solids, in the scene's frame. */
  readonly bounds = new Box3();
  onRebuilt: (() => void) | undefined;

  private readonly pieces = new Map<number, Piece>();
  private readonly gliding = new Set<Piece>();
  private readonly batches: InstancedMesh[] = [];
  private readonly shapes: Shapes;
  private stale = false;
  private fresh = true;
  private lastTick = 0;

  constructor(server: Server) {
    super();
    this.shapes = new Shapes(server, () => (this.stale = true));
    server.on("opened", () => (this.fresh = true));
    server.on("frame", (frame) => this.receive(frame));
  }

  get colliderCount(): number {
    return this.pieces.size;
  }

  update(tick: number, predicted: World["movers"]): void {
    if (this.stale) this.rebuild(tick);
    for (const piece of this.gliding) {
      const ahead = predicted.get(piece.collider.id);
      if (ahead) {
        put(piece, scenePoint(new Vector3().copy(ahead.position)), sceneRotation(ahead));
        continue;
      }
      this.place(piece, tick);
      if (piece.poses.every((pose) => pose.tick <= tick)) this.gliding.delete(piece);
    }
  }

  /** A roof that has been cut away would still leave its rooms in the dark. */
  castShadows(on: boolean): void {
    for (const mesh of this.batches) mesh.castShadow = on && mesh.receiveShadow;
  }

  private receive({ tick, world }: Frame): void {
    if (!world) return;
    if (this.fresh || this.pieces.size === 0) this.startOver(world.pawns, world.colliders);
    if (tick < this.lastTick) {
      for (const piece of this.pieces.values()) piece.poses = piece.poses.slice(-1).map((pose) => ({ ...pose, tick }));
    }
    for (const collider of world.colliders) this.change(collider, tick);
    this.lastTick = tick;
    if (this.stale && this.batches.length === 0) this.rebuild(tick);
  }

  private startOver(pawns: DataView, colliders: Collider[]): void {
    const first = new PawnCursor(pawns);
    if (this.fresh || colliders.length > 0)
      setOrigin(first.next() ? first.position : (colliders[0]?.position ?? first.position));
    this.stale ||= this.fresh;
    this.fresh = false;
    this.pieces.clear();
    this.gliding.clear();
  }

  private change(collider: Collider, tick: number): void {
    const old = this.pieces.get(collider.id);
    const pose = { tick, position: scenePoint(collider.position), rotation: sceneRotation(collider) };
    if (collider.removed) {
      this.pieces.delete(collider.id);
      this.stale = true;
    } else if (!old || !looksAlike(old.collider, collider)) {
      this.pieces.set(collider.id, { collider, hasMoved: collider.moving, poses: [pose] });
      this.stale = true;
    } else {
      const last = old.poses.at(-1);
      // It stood where it was last told to be until the frame before this one.
      if (last && last.tick < this.lastTick) old.poses.push({ ...last, tick: this.lastTick });
      old.poses = [...old.poses.filter((earlier) => earlier.tick < tick).slice(-KEPT_POSES), pose];
      old.collider = collider;
      this.stale ||= collider.moving && !old.hasMoved;
      old.hasMoved ||= collider.moving;
      this.gliding.add(old);
    }
  }

  private place(piece: Piece, tick: number): void {
    const pair = around(piece.poses, tick);
    if (!pair) return;
    const [before, after, fraction] = pair;
    const position = before.position.clone().lerp(after.position, fraction);
    const rotation = before.rotation.clone().slerp(after.rotation, fraction);
    put(piece, position, rotation);
  }

  private rebuild(tick: number): void {
    this.stale = false;
    for (const mesh of this.batches.splice(0)) mesh.dispose();
    this.clear();
    this.bounds.makeEmpty();

    const batches = new Map<string, { geometry: BufferGeometry; finish: Finish; members: [Piece, Form][] }>();
    for (const piece of this.pieces.values()) {
      const [form, finish] = [this.shapes.formOf(piece.collider), finishOf(piece.collider)];
      if (!form) continue;
      const key = `${form.geometry.id} ${finish}`;
      const batch = batches.get(key) ?? { geometry: form.geometry, finish, members: [] };
      batches.set(key, batch);
      batch.members.push([piece, form]);
    }
    for (const { geometry, finish, members } of batches.values()) this.addBatch(geometry, finish, members, tick);

    this.shapes.keepOnly(new Set(Array.from(this.pieces.values(), (piece) => piece.collider.shape)));
    this.shapes.fetchMissing();
    this.onRebuilt?.();
  }

  private addBatch(geometry: BufferGeometry, finish: Finish, members: [Piece, Form][], tick: number): void {
    const mesh = new InstancedMesh(geometry, levelMaterial(finish, geometry === UNIT_BOX), members.length);
    members.forEach(([piece, form], index) => {
      piece.slot = { mesh, index, form };
      mesh.setColorAt(index, new Color(colorOf(piece)));
      this.place(piece, tick);
    });
    mesh.receiveShadow = finish !== "see-through";
    mesh.frustumCulled = false;
    if (mesh.receiveShadow) this.bounds.expandByObject(mesh);
    this.batches.push(mesh);
    this.add(mesh);
  }
}
