import { CapsuleGeometry, Group, Mesh, MeshLambertMaterial, Vector3 } from "three";
import { isLeap } from "../model/playhead";
import type { World } from "../model/world";
import type { Contact, Sample } from "../wire/messages";
import type { Arc, Point } from "../wire/methods";
import type { Labels } from "./labels";
import { MARKS, MODES } from "./palette";
import { sceneDirection, scenePoint } from "./space";
import { Strokes } from "./strokes";

const TRAIL_SECONDS = 5;
const VELOCITY_SECONDS = 0.3; // the arrow ends where the pawn would be after this long
const LIFT = 4; // cm, so that a line on the floor is not in it
const FAR = 150; // radii of the pawn, past which its contacts would be a blot
const NORMAL_LENGTH = 100;

export interface Ghost {
  pawn: number;
  path: Point[];
  /** In cm, from where the pawn really ended. */
  distance: number;
}

export function metres(cm: number): string {
  return `${(cm / 100).toFixed(2)} m`;
}

function lifted(position: Vector3, up: Vector3): Vector3 {
  return scenePoint(position).addScaledVector(sceneDirection(up), LIFT);
}

/** What is drawn about the chosen pawn. */
export class Marks extends Group {
  showArc = true;
  ghost: Ghost | undefined;

  private readonly strokes = new Strokes(2.4);
  private readonly phantom = new Mesh(
    new CapsuleGeometry(),
    new MeshLambertMaterial({
      color: MARKS.ghost,
      emissive: MARKS.ghost,
      emissiveIntensity: 0.4,
      transparent: true,
      opacity: 0.5,
    }),
  );

  constructor(
    private readonly world: World,
    private readonly labels: Labels,
  ) {
    super();
    this.add(this.strokes, this.phantom);
  }

  update(eye: Vector3): void {
    const { focus, chosen } = this.world;
    this.strokes.erase();
    this.phantom.visible = false;
    if (!focus) return;
    const [feet, up] = [scenePoint(focus.position), sceneDirection(focus.up)];
    if (this.showArc && chosen.arc) this.drawArc(chosen.arc, this.takeOff(focus));
    if (this.ghost?.pawn === focus.id) this.drawGhost(this.ghost, focus);
    this.drawTrail(focus);

    const velocity = sceneDirection(focus.velocity).multiplyScalar(VELOCITY_SECONDS);
    const surface = velocity.clone().setLength(focus.radius);
    this.strokes.pen(MARKS.velocity).arrow(
      feet
        .clone()
        .addScaledVector(up, focus.height / 2)
        .add(surface),
      velocity,
      eye,
    );
    if (eye.distanceTo(feet) > FAR * focus.radius) return;
    this.strokes.pen(MARKS.normal);
    if (focus.floor) this.drawContact(feet, focus.floor, 1.6 * focus.radius, eye);
    this.strokes.pen(MARKS.wall);
    if (focus.wall) this.drawContact(feet, focus.wall, 1.6 * focus.radius, eye);
  }

  private drawContact(feet: Vector3, contact: Contact, radius: number, eye: Vector3): void {
    const normal = sceneDirection(contact.normal);
    const point = sceneDirection(contact.point).add(feet).addScaledVector(normal, LIFT);
    this.strokes.ring(point, normal, radius);
    // From the ring's side, since the pawn is in the way at its middle.
    const side = eye.clone().sub(point).cross(normal).setLength(radius);
    this.strokes.arrow(side.add(point), normal.clone().multiplyScalar(NORMAL_LENGTH), eye);
  }

  private drawTrail(focus: Sample): void {
    const { trace, dt } = this.world;
    const samples = trace.filter(({ tick }) => tick <= focus.tick && tick >= focus.tick - TRAIL_SECONDS / dt);
    const stride = Math.ceil(1 / (120 * dt));
    let last: Sample | undefined;
    for (const sample of [...samples.filter(({ tick }) => tick % stride === 0), focus]) {
      const seconds = last ? (sample.tick - last.tick) * dt : Infinity;
      if (last && seconds <= Math.max(0.1, dt) && !isLeap(last.position.distanceTo(sample.position), seconds)) {
        this.strokes.pen(MODES[this.world.stance(sample)] ?? MARKS.arc);
        this.strokes.segment(lifted(last.position, last.up), lifted(sample.position, sample.up));
      }
      last = sample;
    }
  }

  /** In the air the arc stays where the pawn left the ground, so that the two can be compared. */
  private takeOff(focus: Sample): Sample {
    const isFalling = (sample: Sample): boolean => this.world.modeName(sample.mode) === "falling";
    if (!isFalling(focus)) return focus;
    return this.world.trace.findLast((sample) => sample.tick <= focus.tick && !isFalling(sample)) ?? focus;
  }

  private drawArc(arc: Arc, from: Sample): void {
    const [start, forward, up] = [
      lifted(from.position, from.up),
      sceneDirection(from.forward),
      sceneDirection(from.up),
    ];
    const place = ([along, above]: [number, number]): Vector3 =>
      start.clone().addScaledVector(forward, along).addScaledVector(up, above);
    const peak = arc.points.reduce((best, point) => (point[1] > best[1] ? point : best));
    if (peak[1] <= 0) return;
    this.strokes.pen(MARKS.arc).dashed(arc.points.map(place), Math.max(arc.distance, arc.height) / 36);
    if (!arc.lands) return;
    this.strokes.ring(place([arc.distance, 0]), up, from.radius);
    this.labels.add(`↑ ${metres(arc.height)}  → ${metres(arc.distance)}`, place(peak), "measure");
    if (arc.ledge === undefined) return;
    const ledge = place([peak[0], arc.ledge]);
    this.strokes.ring(ledge, up, from.radius);
    this.labels.add(`mantle ${metres(arc.ledge)}`, ledge, "measure");
  }

  private drawGhost({ path, distance }: Ghost, { up, radius, height }: Sample): void {
    const stride = Math.ceil(path.length / 1000);
    const points = path.map((point) => lifted(new Vector3(...point), up));
    const end = points.at(-1);
    if (!end) return;
    this.strokes.pen(MARKS.ghost).path([...points.filter((_, i) => i % stride === 0), end]);

    const model = this.phantom.geometry.parameters;
    if (model.radius !== radius || model.height !== height - 2 * radius) {
      this.phantom.geometry.dispose();
      this.phantom.geometry = new CapsuleGeometry(radius, height - 2 * radius, 6, 24);
    }
    const axis = sceneDirection(up);
    this.phantom.position.copy(end).addScaledVector(axis, height / 2 - LIFT);
    this.phantom.quaternion.setFromUnitVectors(new Vector3(0, 1, 0), axis);
    this.phantom.visible = distance >= 1;
    const text = distance >= 1 ? `what if: ${metres(distance)} away` : "what if: the same place";
    this.labels.add(text, end.clone().addScaledVector(axis, distance >= 1 ? height : -0.7 * height), "ghost");
  }
}
