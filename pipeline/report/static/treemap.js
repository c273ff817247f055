// Draws places as tiles: the area is the cost, and the colour the change since the release before.
import { shape } from "./dom.js";
import { shortName, signedPercent } from "./format.js";
import { squarify } from "./squarify.js";

const [HEIGHT, CAPTION, TITLE, LINE, LETTER] = [440, 24, 20, 14, 7];
const SMALLEST_AREA = 12; // A tile of fewer pixels is left out, and its space stays empty.
const LEGEND = {
  "much-less": "−20%",
  less: "−2%",
  level: "same",
  more: "+2%",
  "much-more": "+20%",
  new: "new",
};

/** @param {Place} place */
export function changeInWords({ size, size_before: before }) {
  if (size == null || before == null) return "unknown";
  return before
    ? size === before
      ? "same"
      : signedPercent(size / before - 1)
    : size
      ? "new"
      : "same";
}

/** @param {Place} place @returns {keyof typeof LEGEND} */
function toneOf({ size, size_before: before }) {
  if (size == null || before == null) return "level";
  if (!before) return "new";
  const change = size / before - 1;
  if (Math.abs(change) < 0.02) return "level";
  return `${Math.abs(change) >= 0.2 ? "much-" : ""}${change > 0 ? "more" : "less"}`;
}

/** @param {Branch} place */
export function labelOf({ name, parent }) {
  if (parent?.members) return shortName(name);
  return parent && name.startsWith(`${parent.name}/`) ? name.slice(parent.name.length + 1) : name;
}

/** @param {string} text @param {Box} box @param {number} row */
const line = (text, { x, y }, row = 0) =>
  shape("text", { x: x + 4, y: y + LINE * (row + 1) }, text);

/** A name breaks only between its words. @param {string} name @param {number} room */
function wrapped(name, room) {
  const lines = [""];
  for (const word of name.split(/(?<=[_/-])|(?=\.)|(?<=[a-z])(?=[A-Z])/)) {
    if (lines[lines.length - 1].length + word.length > room) lines.push("");
    lines[lines.length - 1] += word;
  }
  return lines;
}

/** A name that does not fit is left to the tooltip. @param {string} name @param {string} figures @param {Box} box */
function label(name, figures, box) {
  const [room, rows] = [Math.floor((box.width - 6) / LETTER), Math.floor((box.height - 4) / LINE)];
  const fits = (/** @type {string[]} */ lines) =>
    lines.length <= rows && lines.every((text) => text.length <= room);
  const [title, parts] = [wrapped(name, room), figures.split(", ")];
  const choices = [[...title, figures], [...title, ...parts], [...title, parts[0]], title];
  return (choices.find(fits) ?? []).map((text, row) => line(text, box, row));
}

/** @param {Branch[]} places @param {Box} whole @returns {[Branch, Box][]} */
function laidOut(places, whole) {
  const sized = places.filter((place) => place.size);
  const boxes = squarify(
    sized.map((place) => place.size ?? 0),
    whole,
  );
  return sized.flatMap((place, at) =>
    boxes[at].width * boxes[at].height >= SMALLEST_AREA ? [[place, boxes[at]]] : [],
  );
}

/**
 * It shows two levels. `link` gives the attributes that make a tile a link.
 * @param {Branch} top @param {number} width @param {string} caption
 * @param {(value: Figure) => string} format @param {(place: Branch) => Record<string, unknown>} link
 */
export function treemap(top, width, caption, format, link) {
  const figuresOf = (/** @type {Place} */ place) =>
    format(place.size) + (place.size_before == null ? "" : `, ${changeInWords(place)}`);
  /** @param {Branch} place @param {Box} box @param {Child[]} content */
  const tile = (place, box, ...content) =>
    shape(
      "g",
      {},
      shape("title", {}, `${place.name}: ${figuresOf(place)}`),
      shape("rect", { ...box, class: toneOf(place) }),
      ...content,
    );
  /** @param {[Branch, Box]} placed */
  const leaf = ([place, box]) => tile(place, box, ...label(labelOf(place), figuresOf(place), box));

  /** @param {[Branch, Box]} placed */
  function branch([place, box]) {
    const { x, y, width, height } = box;
    const words = `${labelOf(place)}: ${figuresOf(place)}`;
    const hasRoom =
      place.children.length > 1 && height > 3 * TITLE && words.length * LETTER < width - 8;
    const inner = { x: x + 3, y: y + TITLE, width: width - 6, height: height - TITLE - 3 };
    const own = hasRoom
      ? tile(place, box, shape("g", { class: "title" }, line(words, box)))
      : leaf([place, box]);
    const children = hasRoom ? laidOut(place.children, inner) : [];
    return shape(
      "g",
      {},
      shape("a", link(place), shape("title", {}, words), own),
      shape("rect", { ...box, class: "frame" }),
      // The table below the picture serves the keyboard, which hundreds of tiles would hold up.
      ...children.map((child) => shape("a", { ...link(child[0]), tabindex: -1 }, leaf(child))),
    );
  }

  const step = Math.min(width / 6, 70);
  const legend = Object.entries(LEGEND).flatMap(([tone, text], at) => {
    const box = { x: at * step, y: HEIGHT - 20, width: step, height: 20 };
    return [shape("rect", { ...box, class: tone }), line(text, box)];
  });
  const area = { x: 0, y: CAPTION, width, height: HEIGHT - CAPTION - 28 };
  return shape(
    "svg",
    {
      width,
      height: HEIGHT,
      viewBox: `0 0 ${width} ${HEIGHT}`,
      role: "group",
      "aria-label": caption,
    },
    shape("rect", { width, height: HEIGHT, class: "ground" }),
    shape(
      "g",
      { class: "title" },
      line(caption.length * LETTER > width ? `…${caption.slice(2 - width / LETTER)}` : caption, {
        ...area,
        x: -4,
        y: 0,
      }),
    ),
    ...laidOut(top.children, area).map(branch),
    ...(top.size_before == null ? [] : legend),
  );
}
