import { BoxGeometry, BufferAttribute, BufferGeometry, CapsuleGeometry, Matrix4, Quaternion, Vector3 } from "three";
import type { Collider, Shape } from "../wire/messages";
import type { Server } from "../wire/server";
import { sceneDirection } from "./space";

const SHAPES_A_REQUEST = 500;
const THINNEST = 0.05; // cm; a box may be flat, but a matrix may not

/** A geometry, which many colliders may share, and how it sits in one collider's own frame. */
export interface Form {
  geometry: BufferGeometry;
  fit: Matrix4;
}

export const UNIT_BOX = new BoxGeometry();

export function boxForm(size: Vector3, centre = new Vector3()): Form {
  const scale = sceneDirection(size).clampScalar(THINNEST, Infinity);
  return { geometry: UNIT_BOX, fit: new Matrix4().compose(sceneDirection(centre), new Quaternion(), scale) };
}

export function capsuleForm({ size, radius }: Pick<Collider, "size" | "radius">): Form {
  const axis = sceneDirection(size);
  const geometry = new CapsuleGeometry(radius, 2 * axis.length(), 12, 32);
  const turn = new Quaternion().setFromUnitVectors(new Vector3(0, 1, 0), axis.normalize());
  return { geometry, fit: new Matrix4().makeRotationFromQuaternion(turn) };
}

export function meshForm({ corners, centre, size }: Pick<Shape, "corners" | "centre" | "size">): Form {
  if (corners.length === 0) return boxForm(size, centre);
  const positions = new BufferAttribute(corners, 3);
  for (let i = 0; i < positions.count; i++)
    positions.setXYZ(i, positions.getX(i), positions.getZ(i), positions.getY(i));
  // Trading two axes turns each triangle over, which a hull's see-through front faces would show.
  const [second, third] = [new Vector3(), new Vector3()];
  for (let i = 0; i < positions.count; i += 3) {
    second.fromBufferAttribute(positions, i + 1);
    third.fromBufferAttribute(positions, i + 2).toArray(corners, 3 * (i + 1));
    second.toArray(corners, 3 * (i + 2));
  }
  const geometry = new BufferGeometry().setAttribute("position", positions);
  geometry.computeVertexNormals();
  return { geometry, fit: new Matrix4().setPosition(sceneDirection(centre)) };
}

/** The geometry of each shape, by its hash. Triangles are fetched once, and kept across a restart of the server. */
export class Shapes {
  private readonly forms = new Map<bigint, Form>();
  private readonly missing = new Map<bigint, number>();
  private fetching = false;

  constructor(
    private readonly server: Server,
    private readonly onFetched: () => void,
  ) {
    server.on("shape", (shape) => this.forms.set(shape.hash, meshForm(shape)));
  }

  /** Without one yet, it is noted for `fetchMissing`. */
  formOf(collider: Collider): Form | undefined {
    if (collider.kind === "box") return boxForm(collider.size);
    if (collider.kind === "capsule" && !this.forms.has(collider.shape))
      this.forms.set(collider.shape, capsuleForm(collider));
    const form = this.forms.get(collider.shape);
    if (!form) this.missing.set(collider.shape, collider.id);
    return form;
  }

  fetchMissing(): void {
    const ids = [...this.missing.values()].slice(0, SHAPES_A_REQUEST);
    this.missing.clear();
    if (this.fetching || ids.length === 0 || !this.server.connected) return;
    this.fetching = true;
    this.server.slow
      .call("view.shapes", ids)
      .then(this.onFetched, () => setTimeout(this.onFetched, 1000))
      .finally(() => (this.fetching = false));
  }

  keepOnly(used: Set<bigint>): void {
    for (const [hash, { geometry }] of this.forms) {
      if (used.has(hash)) continue;
      if (geometry !== UNIT_BOX) geometry.dispose();
      this.forms.delete(hash);
    }
  }
}
