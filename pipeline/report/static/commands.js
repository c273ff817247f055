// The commands that the page offers, each with a button that copies it.
import { index } from "./data.js";
import { element } from "./dom.js";

/** @param {string} word */
const quoted = (word) =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

// A report that doxtrend keeps in a home starts with a comment, and lies in the folder reports.
const isInAHome = location.protocol === "file:" && document.firstChild instanceof Comment;
const home = isInAHome && /^(.+)\/reports\/[^/]+$/.exec(location.pathname)?.[1];

/** It says what a reader must add to the commands, if anything. */
export const HOME_HINT = home ? "" : " Add --home if the data is not in ./doxtrend-data.";

/** Each command names its project, since a home may have several. @param {string[]} words */
export function command(...words) {
  const where = home ? ["--home", decodeURIComponent(home)] : [];
  const quotedWords = ["doxtrend", ...words, "--project", index.project, ...where].map(quoted);
  const text = quotedWords.join(" ");
  // A line breaks between words, and not at the dashes of a flag.
  const spans = quotedWords.flatMap((word, at) => [at > 0 && " ", element("span", {}, word)]);
  const code = element("code", {}, ...spans);
  const button = element("button", { type: "button", click: copy }, "Copy");
  async function copy() {
    getSelection()?.selectAllChildren(code);
    // Over plain HTTP a browser has no clipboard, and the reader copies the selection.
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  }
  return element("div", { class: "command" }, code, button);
}

/** @param {Release} release @param {string[]} words */
export const commandFor = ({ facts }, ...words) => command(...words, "--release", facts.release);
