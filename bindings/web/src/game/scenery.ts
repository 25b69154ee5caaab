/** Draws what a client gives: its colliders, its pawns, and the lines of shots. */
import type { Client, Collider, Pawn, Shape, Vec } from "gait-client";
import {
  BoxGeometry,
  CapsuleGeometry,
  Color,
  CylinderGeometry,
  Group,
  InstancedMesh,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  Vector3,
} from "three";
import { levelMaterial } from "../scene/materials";
import { SURFACES } from "../scene/palette";
import { boxForm, capsuleForm, type Form, meshForm } from "../scene/shapes";
import { sceneDirection, sceneRotation } from "../scene/space";

const UP = new Vector3(0, 1, 0);
const UNIT_SCALE = new Vector3(1, 1, 1);
const BEAM = new CylinderGeometry(2.5, 2.5, 1, 6);
const BEAM_MS = 350;
const VISOR = new MeshLambertMaterial({ color: "#10141f" });

const vector = ({ x, y, z }: Vec): Vector3 => new Vector3(x, y, z);
export const inScene = (point: Vec): Vector3 => sceneDirection(vector(point));
export const colorOf = ({ shared }: Pawn): string => (typeof shared.color === "string" ? shared.color : "#c9d1e3");

function formOf({ kind, size, halfAxis, radius, corners }: Shape): Form {
  if (kind === "box") return boxForm(vector(size));
  if (kind === "capsule") return capsuleForm({ size: vector(halfAxis), radius });
  return meshForm({ corners: Float32Array.from(corners), centre: new Vector3(), size: new Vector3() });
}

function makeFigure({ radius, height }: Pawn): Mesh<CapsuleGeometry, MeshLambertMaterial> {
  const body = new CapsuleGeometry(radius, Math.max(height - 2 * radius, 0), 6, 16).translate(0, height / 2, 0);
  const visor = new BoxGeometry(radius, 0.4 * radius, 1.2 * radius).translate(0.55 * radius, height - radius, 0);
  const figure = new Mesh(body, new MeshLambertMaterial()).add(new Mesh(visor, VISOR));
  figure.castShadow = true;
  return figure;
}

/** Keeps one object in the scene for each key that was asked for since the last sweep. */
class Pool<T extends Mesh> {
  private kept = new Map<string, T>();
  private used = new Map<string, T>();

  constructor(private readonly group: Group) {}

  get(key: string, make: () => T | undefined): T | undefined {
    const object = this.kept.get(key) ?? make();
    if (object) this.used.set(key, object);
    if (object && !this.kept.delete(key)) this.group.add(object);
    return object;
  }

  sweep(): void {
    for (const object of this.kept.values()) {
      object.removeFromParent().traverse((part) => part instanceof Mesh && (part as Mesh).geometry.dispose());
    }
    [this.kept, this.used] = [this.used, new Map<string, T>()];
  }
}

export class Scenery extends Group {
  private readonly pieces = new Pool<InstancedMesh & { fit: Matrix4 }>(this);
  private readonly figures = new Pool<ReturnType<typeof makeFigure>>(this);

  update(client: Client, pawns: Pawn[]): void {
    for (const collider of client.colliders()) this.placeCollider(client, collider);
    for (const pawn of pawns) {
      const key = `${pawn.id} ${Math.round(pawn.radius)} ${Math.round(pawn.height)}`;
      const figure = this.figures.get(key, () => makeFigure(pawn));
      figure?.material.color.set(colorOf(pawn));
      figure?.position.copy(inScene(pawn.position));
      figure?.quaternion
        .setFromUnitVectors(UP, inScene(pawn.up))
        .multiply(sceneRotation({ yaw: pawn.yaw, pitch: 0, roll: 0 }));
    }
    this.pieces.sweep();
    this.figures.sweep();
  }

  addBeam(from: Vec, to: Vec, color: string): void {
    const [start, end] = [inScene(from), inScene(to)];
    const beam = new Mesh(BEAM, new MeshBasicMaterial({ color }));
    beam.position.lerpVectors(start, end, 0.5);
    beam.scale.y = start.distanceTo(end);
    beam.quaternion.setFromUnitVectors(UP, end.sub(start).normalize());
    this.add(beam);
    setTimeout(() => beam.removeFromParent().material.dispose(), BEAM_MS);
  }

  private placeCollider(client: Client, collider: Collider): void {
    const piece = this.pieces.get(`${collider.id} ${collider.shapeHash} ${String(collider.trigger)}`, () => {
      const shape = client.shape(collider.id);
      if (!shape) return undefined;
      const { geometry, fit } = formOf(shape);
      // The level's materials are made for instances.
      const mesh = new InstancedMesh(
        geometry,
        levelMaterial(collider.trigger ? "see-through" : "solid", shape.kind === "box"),
        1,
      );
      mesh.setColorAt(0, new Color(SURFACES[collider.volume ?? (collider.trigger ? "trigger" : "floor")]));
      mesh.castShadow = mesh.receiveShadow = !collider.trigger;
      mesh.frustumCulled = false;
      return Object.assign(mesh, { fit });
    });
    if (!piece) return;
    if (collider.moving && !collider.trigger && piece.instanceColor) {
      piece.setColorAt(0, new Color(SURFACES.moving));
      piece.instanceColor.needsUpdate = true;
    }
    const pose = new Matrix4().compose(inScene(collider.position), sceneRotation(collider), UNIT_SCALE);
    piece.setMatrixAt(0, pose.multiply(piece.fit));
    piece.instanceMatrix.needsUpdate = true;
  }
}
