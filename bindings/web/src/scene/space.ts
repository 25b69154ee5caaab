/**
 * gait's frame is left-handed with Z up, and the scene's is right-handed with Y up: Y and Z trade places. The scene
 * is measured from a point within the level, so that the GPU's floats are fine enough 20 km from the world's origin.
 */
import { Euler, MathUtils, Quaternion, Vector3 } from "three";

const ORIGIN_GRID = 10000; // cm; a multiple of the floor's grid

const origin = new Vector3();

export function setOrigin(near: Vector3): void {
  origin.copy(near).divideScalar(ORIGIN_GRID).round().multiplyScalar(ORIGIN_GRID);
}

export function sceneDirection({ x, y, z }: Vector3, into = new Vector3()): Vector3 {
  return into.set(x, z, y);
}

export function scenePoint({ x, y, z }: Vector3, into = new Vector3()): Vector3 {
  return into.set(x - origin.x, z - origin.z, y - origin.y);
}

export function worldPoint(point: Vector3): Vector3 {
  return sceneDirection(point).add(origin);
}

export function sceneRotation({ yaw, pitch, roll }: { yaw: number; pitch: number; roll: number }): Quaternion {
  const radians = MathUtils.degToRad;
  return new Quaternion().setFromEuler(new Euler(radians(roll), -radians(yaw), radians(pitch), "YZX"));
}
