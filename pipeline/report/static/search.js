// Finding a file by any path that it has had, however an include spells it.
import { fileLink, go, viewOfFile } from "./address.js";
import { histories, idOfPath } from "./data.js";
import { byId, element, fill, hint } from "./dom.js";
import { nodeOf } from "./file.js";
import { counted, whole } from "./format.js";

const FIRST_SHOWN = 12;
const box = /** @type {HTMLInputElement} */ (byId("search"));
const results = byId("results");
const everyName = [
  ...idOfPath.keys(),
  ...new Set(histories.flatMap(({ externals }) => [...externals.keys()])),
];

/** @param {string} text */
const plain = (text) =>
  text
    .toLowerCase()
    .replace(/^\s*#\s*include\s*/, "")
    .replace(/[<>"]/g, "")
    .replaceAll("\\", "/")
    .trim();

/** Whole names come first. If there are any, they are the `best`. @param {Release} release */
function matches(release) {
  const asked = plain(box.value);
  const words = asked.split(/\s+/);
  /** @type {Map<string, {name: string, was: string, isWhole: boolean}>} */
  const found = new Map();
  for (const was of asked ? everyName : []) {
    const lowered = plain(was);
    if (words.every((word) => lowered.includes(word))) {
      const name = release.names[nodeOf(release, was) ?? -1] ?? was;
      const isWhole = `/${lowered}`.endsWith(`/${asked}`);
      const known = found.get(name);
      found.set(name, {
        name,
        was: known?.was === name ? name : was,
        isWhole: isWhole || Boolean(known?.isWhole),
      });
    }
  }
  const all = [...found.values()].sort((a, b) => Number(b.isWhole) - Number(a.isWhole));
  return { all, best: all.some((one) => one.isWhole) ? all.filter((one) => one.isWhole) : all };
}

/** The search box and its results take the focus in this order. */
const stops = () => [
  box,
  .../** @type {NodeListOf<HTMLElement>} */ (results.querySelectorAll("a, button")),
];

/** @param {KeyboardEvent} event */
function moveFocus(event) {
  const all = stops();
  const at = all.indexOf(/** @type {HTMLElement} */ (event.target));
  const next = { ArrowDown: all[at + 1], ArrowUp: all[at - 1], Escape: at > 0 && box }[event.key];
  if (!next) return;
  event.preventDefault();
  next.focus();
}

/** @param {Release} release */
export function connectSearch(release) {
  /** @param {number} most */
  function list(most) {
    const { all } = matches(release);
    const items = all
      .slice(0, most)
      .map(({ name, was }) =>
        element(
          "li",
          {},
          fileLink(name),
          !release.nodes.has(name) ? " (in another release)" : was !== name && ` (also ${was})`,
        ),
      );
    function showMore() {
      list(most * 4);
      stops()[most + 1].focus();
    }
    fill(
      "results",
      box.value.trim() && hint(`${counted(all.length, "result")}.`),
      items.length > 0 && element("ul", {}, ...items),
      all.length > most &&
        element(
          "button",
          { type: "button", click: showMore },
          `Show more: ${whole(most)} of ${whole(all.length)}`,
        ),
    );
  }
  box.oninput = () => list(FIRST_SHOWN);
  box.onkeydown = (event) => {
    if (event.key !== "Enter") return moveFocus(event);
    event.preventDefault();
    const { best } = matches(release);
    if (best.length === 1) go(viewOfFile(best[0].name));
    else stops()[1]?.focus();
  };
  results.onkeydown = moveFocus;
  list(FIRST_SHOWN);
}
