// Making elements. Text from the data only ever becomes text nodes and attribute values.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @template {Element} Made
 * @param {Made} made @param {Record<string, unknown>} attributes @param {Child[]} children
 */
function filled(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function")
      made.addEventListener(name, /** @type {EventListener} */ (value));
    else if (value != null && value !== false)
      made.setAttribute(name, value === true ? "" : String(value));
  }
  made.append(...present(children));
  return made;
}

/** @param {Child[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));

/**
 * A function among the attributes listens for the event of its name.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, unknown>} attributes @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Record<string, unknown>} attributes @param {Child[]} children */
export function shape(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} id @param {Child[]} children */
export function fill(id, ...children) {
  byId(id).replaceChildren(...present(children));
}

/** @param {Child[]} children */
export const hint = (...children) => element("p", { class: "hint" }, ...children);

/** @param {Known<string> | false} text */
export const notice = (text) => text && element("p", { class: "notice" }, text);

/**
 * What is too wide scrolls sideways, by keyboard too, and is never squeezed.
 * @param {string} label @param {Child} content
 */
export const scrolling = (label, content) =>
  element("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": label }, content);

/** @param {string} summary @param {Child[]} children */
export const folded = (summary, ...children) =>
  element("details", {}, element("summary", {}, summary), ...children);

/** It shows one figure, with its label. @param {string} label @param {string} value @param {Child} [below] */
export function tile(label, value, below) {
  const [, least, figure] = /^(at least )?(.*)$/.exec(value) ?? [];
  const shown = element("strong", {}, least && element("small", {}, least), figure);
  return element("div", {}, element("span", {}, label), shown, below);
}

/** The drawing is made anew whenever its width changes. @param {string} kind @param {(width: number) => Element} draw */
export function fitted(kind, draw) {
  const holder = element("div", { class: kind });
  let drawnAt = 0;
  new ResizeObserver(() => {
    const width = holder.clientWidth;
    if (width && width !== drawnAt) holder.replaceChildren(draw(width));
    drawnAt = width;
  }).observe(holder);
  return holder;
}

/** A path may break after its slashes. @param {string} path */
export const breakable = (path) =>
  path.split(/(?<=\/)/).flatMap((piece) => [piece, element("wbr")]);
