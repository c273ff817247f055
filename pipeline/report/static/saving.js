// Saving a drawing as an SVG file.
import { element } from "./dom.js";

const DRAWN = "rect, text, path";
const STYLES = [
  "fill",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "font-family",
  "font-size",
  "font-weight",
  "text-anchor",
];

/** @param {string} name That of the file. @param {() => Known<Element>} drawing */
export const saveButton = (name, drawing) =>
  element("button", { type: "button", click: () => save(name, drawing()) }, "Save as SVG");

/** The file has its colours in it, since it leaves the style sheet behind. @param {string} name @param {Known<Element>} shown */
function save(name, shown) {
  if (!shown) return;
  const copy = /** @type {SVGElement} */ (shown.cloneNode(true));
  const copies = copy.querySelectorAll(DRAWN);
  for (const [at, original] of shown.querySelectorAll(DRAWN).entries()) {
    const style = getComputedStyle(original);
    for (const property of STYLES)
      copies[at].setAttribute(property, style.getPropertyValue(property));
  }
  for (const link of copy.querySelectorAll("a")) link.removeAttribute("href");
  const text = new XMLSerializer().serializeToString(copy);
  element("a", { href: `data:image/svg+xml,${encodeURIComponent(text)}`, download: name }).click();
}
