// Numbers in words. What is unknown says so, and is never 0.

/** @param {Intl.NumberFormatOptions} options @returns {(value: Figure | undefined) => string} */
function formatter(options) {
  const format = new Intl.NumberFormat("en", options);
  return (value) => (value == null ? "unknown" : format.format(value));
}

export const whole = formatter({ maximumFractionDigits: 0 });
export const signed = formatter({ maximumFractionDigits: 0, signDisplay: "exceptZero" });
export const compact = formatter({ notation: "compact", maximumSignificantDigits: 3 });
export const percent = formatter({ style: "percent", maximumFractionDigits: 1 });
export const signedPercent = formatter({
  style: "percent",
  maximumFractionDigits: 1,
  signDisplay: "exceptZero",
});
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

/** @param {number} number @param {string} noun */
export const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {string} name A path, or an external in angle brackets. */
export const shortName = (name) =>
  name.startsWith("<") ? name : name.slice(name.lastIndexOf("/") + 1);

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
  return moved + amount + (step.is_code_changed === false ? ", only in comments" : "");
}
