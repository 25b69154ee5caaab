import { Color, Group, type InterleavedBufferAttribute, Vector3 } from "three";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { LineSegments2 } from "three/addons/lines/LineSegments2.js";
import { LineSegmentsGeometry } from "three/addons/lines/LineSegmentsGeometry.js";
import { MARKS } from "./palette";

const MAX_SEGMENTS = 4096;

/** Lines of a width in pixels, made anew for each picture. A dark casing lets them be read on any ground. */
export class Strokes extends Group {
  private readonly ends = new Float32Array(6 * MAX_SEGMENTS);
  private readonly colors = new Float32Array(6 * MAX_SEGMENTS);
  private readonly geometry = new LineSegmentsGeometry().setPositions(this.ends).setColors(this.colors);
  private readonly color = new Color();

  constructor(width: number) {
    super();
    const casing = new LineMaterial({ color: MARKS.outline, linewidth: width + 1.6 });
    const core = new LineMaterial({ vertexColors: true, linewidth: width });
    [casing, core].forEach((material, order) => {
      material.depthWrite = false;
      material.transparent = true;
      const lines = new LineSegments2(this.geometry, material);
      lines.frustumCulled = false;
      lines.renderOrder = 1 + order;
      this.add(lines);
    });
    this.erase();
  }

  erase(): void {
    this.geometry.instanceCount = 0;
    this.visible = false;
    for (const name of ["instanceStart", "instanceColorStart"]) {
      (this.geometry.getAttribute(name) as InterleavedBufferAttribute).data.needsUpdate = true;
    }
  }

  pen(color: string): this {
    this.color.set(color);
    return this;
  }

  segment(from: Vector3, to: Vector3): void {
    if (this.geometry.instanceCount === MAX_SEGMENTS || from.distanceToSquared(to) < 1e-4) return;
    const at = 6 * this.geometry.instanceCount++;
    from.toArray(this.ends, at);
    to.toArray(this.ends, at + 3);
    this.color.toArray(this.colors, at);
    this.color.toArray(this.colors, at + 3);
    this.visible = true;
  }

  path(points: Vector3[]): void {
    points.forEach((point, i) => this.segment(points[i - 1] ?? point, point));
  }

  /** `dash` is in cm. */
  dashed(points: Vector3[], dash: number): void {
    let travelled = 0;
    points.forEach((to, i) => {
      const from = points[i - 1] ?? to;
      const length = from.distanceTo(to);
      const at = (distance: number): Vector3 => from.clone().lerp(to, Math.min(1, Math.max(0, distance / length)));
      for (let start = -(travelled % (2 * dash)); start < length; start += 2 * dash) {
        if (length > 0 && start + dash > 0) this.segment(at(start), at(start + dash));
      }
      travelled += length;
    });
  }

  ring(centre: Vector3, axis: Vector3, radius: number): void {
    const sides = 32;
    const spoke = perpendicular(axis).multiplyScalar(radius);
    const corner = (i: number): Vector3 =>
      spoke
        .clone()
        .applyAxisAngle(axis, (2 * Math.PI * i) / sides)
        .add(centre);
    this.path(Array.from({ length: sides + 1 }, (_, i) => corner(i)));
  }

  /** Its head is turned toward `eye`. */
  arrow(from: Vector3, along: Vector3, eye: Vector3): void {
    const tip = from.clone().add(along);
    const back = along.clone().setLength(-Math.min(18, along.length() / 2));
    const side = eye
      .clone()
      .sub(tip)
      .cross(along)
      .setLength(back.length() / 2);
    this.segment(from, tip);
    this.path([tip.clone().add(back).add(side), tip, tip.clone().add(back).sub(side)]);
  }
}

function perpendicular(axis: Vector3): Vector3 {
  return (Math.abs(axis.x) < 0.9 ? new Vector3(1, 0, 0) : new Vector3(0, 1, 0)).cross(axis).normalize();
}
