// The address holds the view, so that links, reload, Back and Forward work.
import { index } from "./data.js";
import { breakable, element } from "./dom.js";

const KEYS = /** @type {const} */ ([
  "release",
  "file",
  "against",
  "unit",
  "from",
  "to",
  "by",
  "inside",
  "step",
  "at",
]);

/** @returns {View} */
export function currentView() {
  // A plus is a plus, as in a.c++, and no space.
  const given = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  const view = /** @type {View} */ (
    /** @type {unknown} */ (Object.fromEntries(KEYS.map((key) => [key, given.get(key) ?? ""])))
  );
  return { ...view, release: view.release || index.opened[index.opened.length - 1] };
}

/** @param {Partial<View>} changes */
export function addressOf(changes) {
  const view = { ...currentView(), at: "", ...changes };
  const spell = (/** @type {string} */ text) => encodeURIComponent(text).replaceAll("%2F", "/");
  return `#${KEYS.filter((key) => view[key])
    .map((key) => `${key}=${spell(view[key])}`)
    .join("&")}`;
}

/** @param {Partial<View>} changes */
export function go(changes) {
  location.hash = addressOf(changes);
}

/**
 * Its address is made anew when it is about to be used, since the view may have changed.
 * @param {Partial<View>} changes @returns {Record<string, unknown>}
 */
export function linkTo(changes) {
  const renew = (/** @type {Event} */ event) =>
    /** @type {Element} */ (event.currentTarget).setAttribute("href", addressOf(changes));
  return { href: addressOf(changes), pointerdown: renew, focus: renew, click: renew };
}

/** @param {string} file @returns {Partial<View>} */
export const viewOfFile = (file) => ({ file, unit: "", from: "", to: "" });

/** @param {string} release @returns {Partial<View>} */
export const viewOfRelease = (release) => ({ release, against: "", step: "" });

/** It leads to why a release has changed, if the report has that. @param {string} release @returns {Known<Partial<View>>} */
export function viewOfChange(release) {
  if (index.opened.includes(release)) return { ...viewOfRelease(release), at: "change" };
  return index.older_steps.includes(release) ? { step: release, against: "", at: "change" } : null;
}

/** @param {string} release */
export function changeLink(release) {
  const view = viewOfChange(release);
  return view ? element("a", linkTo(view), release) : release;
}

/** @param {string} name @param {string} label */
export const fileLink = (name, label = name) =>
  element("a", { ...linkTo(viewOfFile(name)), class: "path" }, ...breakable(label));

/** @param {string} release */
export const releaseLink = (release) =>
  index.opened.includes(release) ? element("a", linkTo(viewOfRelease(release)), release) : release;
