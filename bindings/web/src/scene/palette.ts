/** The colours that carry a meaning. The scene and its legend both read them here. */

export const SURFACES = {
  floor: "#b4c0d3",
  wall: "#6b7896",
  "too steep": "#f0784b",
  moving: "#a98cf5",
  prop: "#c9965a",
  surface: "#8fe3df",
  "one way": "#f2a7d0",
  water: "#0d86f0",
  ladder: "#9be15d",
  trigger: "#ffd166",
  disabled: "#8a8f99",
};

export const MODES: Record<string, string> = {
  walking: "#1fd39a",
  crouching: "#0b8f8a",
  falling: "#ffc53d",
  flying: "#c58bff",
  swimming: "#4cc2ff",
  climbing: "#ff7ab0",
  custom: "#f1f3f8",
};

export const MARKS = {
  arc: "#ffffff",
  ghost: "#ff6ad5",
  velocity: "#2e7bff",
  normal: "#0fa573",
  wall: "#ff4d5e",
  outline: "#10141f",
};

export const BORDERS = { here: "#1fd39a", up: "#c58bff", down: "#ff4d5e" };
export const PATHS = { mesh: "#2456c9", link: "#ff9a1f", route: "#f6ff5c" };

export const SKY = { zenith: "#0c111d", horizon: "#27324d" };
