import { type Box3, MathUtils, type PerspectiveCamera, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Sample } from "../wire/messages";
import { sceneDirection, scenePoint } from "./space";

const FOLLOW_HEIGHTS = 11; // the distance at which following begins, in heights of the pawn
const CHASE_HEIGHTS = 6;
const STIFFNESS = 12; // per second, with which the camera closes in on where it should be
const OVERVIEW = new Vector3(-0.74, 0.6, 0.34).normalize();

/** Where a player looks: degrees of yaw as a pawn has them, and degrees down. */
export interface Gaze {
  yaw: number;
  pitch: number;
}

/** Moves the camera: about a point, about the chosen pawn, or behind the pawn that is played. */
export class Rig {
  following = false;
  /** Whether the user has moved the camera, after which it is not aimed for them. */
  touched = false;

  private readonly orbit: OrbitControls;
  private closingIn = false;
  private chaseZoom = 1;

  constructor(
    private readonly camera: PerspectiveCamera,
    canvas: HTMLCanvasElement,
  ) {
    this.orbit = new OrbitControls(camera, canvas);
    Object.assign(this.orbit, { minDistance: 50, maxDistance: 5e6, screenSpacePanning: false });
    this.orbit.addEventListener("start", () => {
      this.touched = true;
      this.closingIn = false;
    });
    const zoomChase = ({ deltaY }: WheelEvent): void => {
      if (!this.orbit.enabled) this.chaseZoom = MathUtils.clamp(this.chaseZoom * 1.1 ** Math.sign(deltaY), 0.3, 8);
    };
    canvas.addEventListener("wheel", zoomChase, { passive: true });
    camera.position.copy(OVERVIEW).multiplyScalar(2000);
  }

  get target(): Vector3 {
    return this.orbit.target;
  }

  frame(bounds: Box3): void {
    const radius = bounds.getSize(new Vector3()).length() / 2;
    bounds.getCenter(this.target).setY(bounds.min.y);
    this.camera.position.copy(this.target).addScaledVector(OVERVIEW, Math.max(2.4 * radius, 900));
  }

  follow(): void {
    this.following = this.touched = this.closingIn = true;
  }

  update(focus: Sample | undefined, gaze: Gaze | undefined, seconds: number): void {
    const ease = 1 - Math.exp(-STIFFNESS * seconds);
    const offset = this.camera.position.clone().sub(this.target);
    this.orbit.enabled = !gaze;
    this.orbit.enablePan = !this.following;
    if (focus && (gaze ?? this.following)) {
      const centre = scenePoint(focus.position).addScaledVector(sceneDirection(focus.up), 0.75 * focus.height);
      this.target.lerp(centre, this.target.distanceTo(centre) < 0.01 ? 0 : ease);
    }
    if (focus && gaze) {
      this.chase(
        focus,
        gaze,
        MathUtils.lerp(
          offset.length(),
          this.chaseZoom * CHASE_HEIGHTS * Math.max(focus.height, 5 * focus.radius),
          ease,
        ),
      );
      return;
    }
    if (focus && this.following && this.closingIn) {
      offset.setLength(MathUtils.lerp(offset.length(), Math.min(offset.length(), FOLLOW_HEIGHTS * focus.height), ease));
    }
    this.camera.position.copy(this.target).add(offset);
    this.camera.up.set(0, 1, 0);
    this.orbit.update();
  }

  /** The camera turns at once, and a pawn that is not predicted a round trip later. */
  private chase(focus: Sample, gaze: Gaze, distance: number): void {
    const up = sceneDirection(focus.up);
    const ahead = sceneDirection(focus.forward).applyAxisAngle(up, MathUtils.degToRad(focus.yaw - gaze.yaw));
    const pitch = MathUtils.degToRad(gaze.pitch);
    this.camera.position
      .copy(this.target)
      .addScaledVector(ahead, -distance * Math.cos(pitch))
      .addScaledVector(up, distance * Math.sin(pitch));
    this.camera.up.copy(up);
    this.camera.lookAt(this.target);
  }
}
