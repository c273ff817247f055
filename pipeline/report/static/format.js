// Numbers in words. What is unknown says so, and is never 0.

/** @param {Intl.NumberFormatOptions} options @returns {(value: Figure | undefined) => string} */
function formatter(options) {
  const format = new Intl.NumberFormat("en", options);
  return (value) => (value == null ? "unknown" : format.format(value));
}

/** A small share is never rounded to none. @param {"auto" | "exceptZero"} signDisplay */
function shares(signDisplay) {
  const usual = formatter({ style: "percent", maximumFractionDigits: 1, signDisplay });
  const small = formatter({ style: "percent", maximumSignificantDigits: 1, signDisplay });
  return (/** @type {Figure | undefined} */ value) =>
    (value && Math.abs(value) < 0.0005 ? small : usual)(value);
}

export const whole = formatter({ maximumFractionDigits: 0 });
export const signed = formatter({ maximumFractionDigits: 0, signDisplay: "exceptZero" });
export const compact = formatter({ notation: "compact", maximumSignificantDigits: 3 });
export const percent = shares("auto");
export const signedPercent = shares("exceptZero");
const threeDigits = formatter({ maximumSignificantDigits: 3 });

/** @param {Figure | undefined} value */
export function bytes(value) {
  if (value == null) return "unknown";
  const power = [1e3, 1e6, 1e9, 1e12].filter((step) => Math.abs(value) >= step * 0.9995).length;
  return `${threeDigits(value / 1000 ** power)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

/** @param {Figure} value */
export const seconds = (value) => (value == null ? "unknown" : `${threeDigits(value)} s`);

/** @param {Figure} value */
export const signedBytes = (value) => (value && value > 0 ? "+" : "") + bytes(value);

/**
 * While the includes of some files are unknown, a count or a size is a lower bound.
 * @param {ReleaseFacts} facts @param {(value: Figure) => string} format
 */
export const bounded =
  ({ coverage }, format) =>
  (/** @type {Figure} */ value) =>
    (value != null && coverage < 1 ? "at least " : "") + format(value);

/** Bytes have their own units, and lines and files are named. @param {string} unit */
export const inUnit = (unit) => (/** @type {Figure} */ value) =>
  value == null || unit === "bytes" ? bytes(value) : `${compact(value)} ${unit}`;

/** @param {number} number @param {string} noun */
export const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {string} name A path, or an external in angle brackets. */
export const shortName = (name) =>
  name.startsWith("<") ? name : name.slice(name.lastIndexOf("/") + 1);

/** The top folder is a dot, as in the tables. @param {string} path */
export const directoryOf = (path) => path.slice(0, Math.max(path.lastIndexOf("/"), 0)) || ".";

/** @param {{included: string, is_external: boolean}} edge */
export const includedName = (edge) => (edge.is_external ? `<${edge.included}>` : edge.included);

/** @param {FileStep} step */
export function describeChange(step) {
  if (step.status === "added") return "added";
  const moved = step.status === "renamed" ? "moved, " : "";
  if (step.is_changed == null) return `${moved}nothing to compare`;
  if (!step.is_changed) return `${moved}unchanged`;
  const amount =
    step.lines_changed == null ? "changed" : `${counted(step.lines_changed, "line")} changed`;
  const commits = step.commits ? ` in ${counted(step.commits, "commit")}` : "";
  return moved + amount + commits + (step.is_code_changed === false ? ", only in comments" : "");
}

/** Bytes with their share of a whole, if that is known. @param {number} part @param {Figure} all */
export const withShare = (part, all) =>
  all ? `${bytes(part)} (${percent(part / all)})` : bytes(part);

/** The shortest ending of a path that none of the others has. @param {string} path @param {string[]} others */
export function distinctName(path, others) {
  if (path.startsWith("<")) return path;
  const parts = path.split("/");
  const endings = parts.map((_, at) => parts.slice(-at - 1).join("/"));
  return endings.find((end) => !others.some((other) => `/${other}`.endsWith(`/${end}`))) ?? path;
}
