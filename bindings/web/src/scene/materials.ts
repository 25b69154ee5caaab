/** The level's materials: three.js's lighting, with a colour that tells what a pawn can do on each face. */
import { Color, DoubleSide, FrontSide, MeshLambertMaterial, Vector3 } from "three";
import { SURFACES } from "./palette";

/** Shared by all of the level's materials, in the scene's frame. */
export const shading = {
  up: { value: new Vector3(0, 1, 0) },
  floorCosine: { value: Math.SQRT1_2 },
  /** The followed pawn's feet. What hides it from the camera is cut away, in a hole that `peephole` cm sizes. */
  feet: { value: new Vector3() },
  peephole: { value: 0 },
  /** All that is this far above the feet is cut away. */
  headroom: { value: 1e30 },
  wallColor: { value: new Color(SURFACES.wall) },
  steepColor: { value: new Color(SURFACES["too steep"]) },
};

export type Finish = "solid" | "never floor" | "see-through";

const VARYINGS = /* glsl */ `
  varying vec3 vPlace;
  varying vec3 vInBox;
  varying vec3 vHalfBox;
`;

const VERTEX = /* glsl */ `
  vPlace = (instanceMatrix * vec4(position, 1.0)).xyz;
  vHalfBox = 0.5 * vec3(length(instanceMatrix[0].xyz), length(instanceMatrix[1].xyz), length(instanceMatrix[2].xyz));
  vInBox = 2.0 * position * vHalfBox;
  // Where two boxes abut, the walls between them touch the floor from below, and would show through it as a seam.
  bool isWall = abs((vec4(normalize(transformedNormal), 0.0) * viewMatrix).y) < 0.05;
  if (IS_BOX && isWall) gl_Position = projectionMatrix * vec4(1.0005 * mvPosition.xyz, 1.0);
`;

const FUNCTIONS = /* glsl */ `
  uniform vec3 up, feet, wallColor, steepColor;
  uniform float floorCosine, peephole, headroom;

  // Lines a pixel wide, which fade out before they crowd together.
  float grid(vec2 place, float spacing) {
    vec2 cell = place / spacing, pixel = max(fwidth(cell), 1e-6);
    vec2 line = (1.0 - min(abs(fract(cell - 0.5) - 0.5) / pixel, 1.0)) * (1.0 - smoothstep(0.05, 0.3, pixel));
    return max(line.x, line.y);
  }

  // On a face one of the three distances is 0, and the next is that to the nearest edge.
  float boxEdge() {
    vec3 pixels = (vHalfBox - abs(vInBox)) / max(fwidth(vInBox), 1e-2);
    float middle = max(min(pixels.x, pixels.y), min(max(pixels.x, pixels.y), pixels.z));
    return 1.0 - smoothstep(0.5, 1.6, middle);
  }

  bool hidesPawn() {
    float above = dot(vPlace - feet, up);
    if (above > headroom) return true;
    if (peephole == 0.0 || above < 0.3 * peephole) return false;
    vec3 sight = feet + 0.5 * peephole * up - cameraPosition, here = vPlace - cameraPosition;
    float way = dot(here, sight) / dot(sight, sight);
    float off = length(here - way * sight) / (way * peephole);
    float dither = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403)));
    return way < 1.0 - 0.6 * peephole / length(sight) && off < 1.9 + 0.2 * dither;
  }
`;

const FRAGMENT = /* glsl */ `
  vec3 facing = (vec4(normal, 0.0) * viewMatrix).xyz, lean = abs(facing);
  vec2 onFace = lean.y > 0.5 ? vPlace.xz : lean.x > lean.z ? vPlace.zy : vPlace.xy;
  float lines = max(0.5 * grid(onFace + 0.01, 100.0), grid(onFace + 0.01, 1000.0));
  float edge = IS_BOX ? boxEdge() : 0.0;
  #ifdef SEE_THROUGH
    totalEmissiveRadiance = 0.35 * diffuseColor.rgb;
    diffuseColor.a = mix(diffuseColor.a + 0.15 * lines, 0.95, edge);
  #else
    if (hidesPawn()) discard;
    float rise = dot(facing, up);
    if (rise < 0.05) diffuseColor.rgb *= wallColor / FLOOR_COLOR;
    else if (NEVER_FLOOR || rise < floorCosine - 1e-4) diffuseColor.rgb = steepColor;
    else diffuseColor.rgb *= 1.0 - vec3(0.55, 0.5, 0.4) * sqrt(1.0 - min(rise * rise, 1.0));
    diffuseColor.rgb *= mix(1.0 - 0.3 * lines, rise < 0.05 ? 1.6 : 1.2, edge);
  #endif
`;

const made = new Map<string, MeshLambertMaterial>();

/** A floor has the instance's colour, and a wall a darker shade of it. */
export function levelMaterial(finish: Finish, isBox: boolean): MeshLambertMaterial {
  const key = `${finish} ${String(isBox)}`;
  const material = made.get(key) ?? makeMaterial(finish, isBox);
  made.set(key, material);
  return material;
}

function makeMaterial(finish: Finish, isBox: boolean): MeshLambertMaterial {
  const seeThrough = finish === "see-through";
  const material = new MeshLambertMaterial(
    seeThrough
      ? // Pulled forward, since a volume's side often lies in a wall.
        { transparent: true, opacity: 0.5, depthWrite: false, polygonOffset: true, polygonOffsetUnits: -8 }
      : { side: isBox ? FrontSide : DoubleSide },
  );
  material.defines = {
    IS_BOX: String(isBox),
    NEVER_FLOOR: String(finish === "never floor"),
    FLOOR_COLOR: `vec3(${new Color(SURFACES.floor).toArray().join()})`,
    SEE_THROUGH: seeThrough,
  };
  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, shading);
    shader.vertexShader = VARYINGS + shader.vertexShader.replace("#include <project_vertex>", `$&${VERTEX}`);
    shader.fragmentShader =
      VARYINGS + FUNCTIONS + shader.fragmentShader.replace("#include <normal_fragment_maps>", `$&${FRAGMENT}`);
  };
  return material;
}
