// The box that stands for a file in a drawing.
import { linkTo, viewOfFile } from "./address.js";
import { shape } from "./dom.js";
import { distinctName } from "./format.js";

export const BOX_WIDTH = 230;
export const BOX_HEIGHT = 24;

/**
 * `x` is its left edge, and `y` its middle.
 * @param {Release} release @param {number} node @param {number} x @param {number} y @param {boolean} isChosen
 * @param {number[]} beside The other files in the drawing.
 */
export function fileBox(release, node, x, y, isChosen, beside = []) {
  const path = release.names[node];
  const others = beside.filter((other) => other !== node).map((other) => release.names[other]);
  const name = distinctName(path, others);
  const kind = isChosen ? "centre" : node >= release.files.length ? "external" : "file";
  return shape(
    "a",
    { ...linkTo(viewOfFile(path)), class: `box ${kind}`, "aria-label": path },
    shape("title", {}, path),
    shape("rect", {
      x: x + 1,
      y: y - BOX_HEIGHT / 2,
      width: BOX_WIDTH - 2,
      height: BOX_HEIGHT,
      rx: 5,
    }),
    shape(
      "text",
      { x: x + BOX_WIDTH / 2, y: y + 4 },
      name.length > 30 ? `${name.slice(0, 20)}…${name.slice(-9)}` : name,
    ),
  );
}
