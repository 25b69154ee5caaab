import {
  CapsuleGeometry,
  Color,
  CustomBlending,
  DynamicDrawUsage,
  GreaterDepth,
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  InterleavedBufferAttribute,
  type Material,
  Mesh,
  MeshDepthMaterial,
  MeshLambertMaterial,
  MeshPhongMaterial,
  OneFactor,
  Vector3,
} from "three";
import type { Pawn, World } from "../model/world";
import { MODES } from "./palette";
import { sceneDirection, scenePoint } from "./space";

/** An instance's floats, by their offsets. */
const FEET = 0;
const FORWARD = 3;
const UP = 6;
const TINT = 9;
const BUILD = 12;
const STRIDE = 14;

/** The more pawns, the fewer faces each: up to this many pawns, this many segments around. */
const DETAILS = [
  { pawns: 300, around: 24 },
  { pawns: 3000, around: 10 },
  { pawns: Infinity, around: 6 },
];

const TINTS = new Map(Object.entries(MODES).map(([stance, color]) => [stance, new Color(color)]));

const MAX_SHOWN_THROUGH = 3000; // pawns, since it draws each twice

// The model is a sphere of radius 1 whose halves are a unit apart, and each instance pulls them to its own height.
const VERTEX = /* glsl */ `
  attribute vec3 feet, forward, upward, tint;
  attribute vec2 build;
  varying vec3 vTint, vFace;

  mat3 turn() {
    vec3 side = normalize(cross(forward, upward));
    return mat3(cross(upward, side), upward, side);
  }

  vec3 stretched() {
    float isTop = step(0.0, position.y), trunk = build.y - 2.0 * build.x;
    vec3 round = position - vec3(0.0, isTop - 0.5, 0.0);
    vTint = tint;
    vFace = round - vec3(0.0, (1.0 - isTop) * trunk / build.x, 0.0);
    return feet + turn() * (round * build.x + vec3(0.0, build.x + isTop * trunk, 0.0));
  }
`;

// A visor shows which way it faces.
const FRAGMENT = /* glsl */ `
  float visor = length(vec2(max(abs(vFace.z) - 0.5, 0.0), vFace.y + 0.05)) - 0.27;
  float dark = step(0.0, vFace.x) * (1.0 - smoothstep(-1.0, 1.0, visor / max(fwidth(visor), 1e-4)));
  diffuseColor.rgb = mix(vTint, vec3(0.01, 0.015, 0.03), dark);
  totalEmissiveRadiance = 0.12 * diffuseColor.rgb;
`;

function asCapsules<M extends Material>(material: M): M {
  material.onBeforeCompile = (shader) => {
    shader.vertexShader =
      VERTEX +
      shader.vertexShader
        .replace("#include <beginnormal_vertex>", "vec3 objectNormal = turn() * normal;")
        .replace("#include <begin_vertex>", "vec3 transformed = stretched();");
    shader.fragmentShader =
      "varying vec3 vTint, vFace;\n" + shader.fragmentShader.replace("#include <color_fragment>", FRAGMENT);
  };
  return material;
}

/** All pawns, as instances of one capsule. */
export class Crowd extends Mesh<InstancedBufferGeometry> {
  private instances = new InstancedInterleavedBuffer(new Float32Array(), STRIDE);
  private around = 0;
  /** What the level hides of the pawns, faintly. It is drawn among the solids, after the level and before the pawns. */
  private readonly hidden = new Mesh(
    this.geometry,
    asCapsules(
      new MeshLambertMaterial({ depthFunc: GreaterDepth, depthWrite: false, blending: CustomBlending, opacity: 0.3 }),
    ),
  );
  private readonly scratch = new Vector3();

  constructor() {
    super(new InstancedBufferGeometry(), asCapsules(new MeshPhongMaterial({ shininess: 50, specular: "#333" })));
    this.customDepthMaterial = asCapsules(new MeshDepthMaterial());
    this.castShadow = this.receiveShadow = true;
    this.frustumCulled = this.hidden.frustumCulled = false;
    this.hidden.material.blendSrcAlpha = OneFactor;
    this.hidden.renderOrder = 1;
    this.renderOrder = 2;
    this.add(this.hidden);
  }

  get pawnCount(): number {
    return this.around ? this.geometry.instanceCount : 0;
  }

  /** `visit` sees each pawn too, which saves a second pass over a large crowd. */
  update(world: World, visit: (pawn: Pawn) => void): void {
    let floats = this.instances.array as Float32Array;
    let count = 0;
    world.forEachPawn((pawn) => {
      const at = STRIDE * count++;
      if (at === floats.length) {
        const fewer = floats;
        floats = new Float32Array(2 * at + 64 * STRIDE);
        floats.set(fewer);
      }
      scenePoint(pawn.position, this.scratch).toArray(floats, at + FEET);
      sceneDirection(pawn.forward, this.scratch).toArray(floats, at + FORWARD);
      sceneDirection(pawn.up, this.scratch).toArray(floats, at + UP);
      TINTS.get(world.stance(pawn))?.toArray(floats, at + TINT);
      floats[at + BUILD] = pawn.radius;
      floats[at + BUILD + 1] = pawn.height;
      visit(pawn);
    });

    const around = DETAILS.find((detail) => count <= detail.pawns)?.around ?? this.around;
    if (floats !== this.instances.array || around !== this.around) this.remake(floats, around);
    this.geometry.instanceCount = count;
    this.visible = count > 0;
    this.hidden.visible = count <= MAX_SHOWN_THROUGH;
    this.instances.needsUpdate = true;
  }

  private remake(floats: Float32Array, around: number): void {
    const model = new CapsuleGeometry(1, 1, Math.ceil(around / 4), around);
    this.around = around;
    this.instances = new InstancedInterleavedBuffer(floats, STRIDE).setUsage(DynamicDrawUsage);
    this.geometry.dispose();
    this.geometry = this.hidden.geometry = new InstancedBufferGeometry().setIndex(model.index);
    for (const name of ["position", "normal"]) this.geometry.setAttribute(name, model.getAttribute(name));
    for (const [name, offset] of Object.entries({
      feet: FEET,
      forward: FORWARD,
      upward: UP,
      tint: TINT,
      build: BUILD,
    })) {
      this.geometry.setAttribute(
        name,
        new InterleavedBufferAttribute(this.instances, offset === BUILD ? 2 : 3, offset),
      );
    }
  }
}
