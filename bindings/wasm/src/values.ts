/** Converts plain data to and from the core's MessagePack, one item at a time. */
import type { Core } from "./core.js";
import type { Value } from "./types.js";

export const MAX_MESSAGE = 65536;
const MAX_DEPTH = 32;
const [NIL, BOOLEAN, INTEGER, NUMBER, STRING, ARRAY, MAP] = [0, 1, 2, 3, 4, 5, 6] as const;

/** The core has checked the bytes, and limited their depth. */
export function decode(core: Core, address: number, size: number): Value {
  let offset = 0;
  const next = (): Value => {
    const row = core.row(core.call.read_item(address, size, offset));
    if (!row) return null;
    const [type, number, count, string] = [row.number(), row.number(), row.number(), row.number()];
    offset = row.number();
    if (type === NIL) return null;
    if (type === BOOLEAN) return number !== 0;
    if (type === STRING) return core.text(string, count) ?? "";
    if (type === ARRAY) return Array.from({ length: count }, next);
    if (type === MAP) return Object.fromEntries(Array.from({ length: count }, () => [next() as string, next()]));
    return number;
  };
  return next();
}

/** Writes to MAX_MESSAGE bytes at `address`, and returns the size. */
export function encode(core: Core, address: number, whole: Value | undefined): number {
  let size = 0;
  const put = (type: number, number = 0, count = 0, string = 0): void => {
    size = core.call.write_item(address, size, type, number, count, string);
    if (!size) throw new RangeError(`a message holds at most ${MAX_MESSAGE} bytes`);
  };
  const write = (value: unknown, depth: number): void => {
    if (value === null || value === undefined) {
      put(NIL);
      return;
    }
    if (typeof value === "boolean") {
      put(BOOLEAN, Number(value));
      return;
    }
    if (typeof value === "number") {
      put(Number.isSafeInteger(value) ? INTEGER : NUMBER, value);
      return;
    }
    if (typeof value === "string") {
      core.withCopy(value, (string, count) => put(STRING, 0, count, string));
      return;
    }
    const kind = Object.prototype.toString.call(value).slice(8, -1);
    if (kind !== "Array" && kind !== "Object") throw new TypeError(`a message holds plain data, and no ${kind}`);
    if (depth >= MAX_DEPTH) throw new RangeError(`a message is nested more than ${MAX_DEPTH} deep, or holds itself`);
    if (Array.isArray(value)) {
      put(ARRAY, 0, value.length);
      for (const item of value) write(item, depth + 1);
      return;
    }
    const entries = Object.entries(value).filter(([, item]) => item !== undefined);
    // Only floats make a vector, so one that happens to have whole numbers must not go as integers.
    const isVector =
      entries.length === 3 && entries.every(([key, item]) => /^[xyz]$/.test(key) && typeof item === "number");
    put(MAP, 0, entries.length);
    for (const [key, item] of entries) {
      write(key, depth + 1);
      if (isVector) put(NUMBER, item as number);
      else write(item, depth + 1);
    }
  };
  write(whole, 0);
  return size;
}
